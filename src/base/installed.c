#include "base/installed.h"

#include "config.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

const char *installed_program(struct pool *pool, enum installed which)
{
    /* As configure's --program-suffix and the like make them, and as they are in a build. */
    static const char *const names[][2] = {
        [INSTALLED_BENCH] = {NAME_OF_BENCH_NBC, "bench_nbc"},
        [INSTALLED_REPORT] = {NAME_OF_BENCH_NBC_REPORT, "bench_nbc_report"},
        [INSTALLED_GRAPHS] = {NAME_OF_BENCH_NBC_GEN_GRAPHS, "bench_nbc_gen_graphs"},
    };
    char *self = realpath("/proc/self/exe", NULL);
    const char *folder = self ? dirname(self) : ".",
               *path = text_format(pool, "%s/%s", folder, names[which][0]);
    if (access(path, F_OK) != 0)
        path = text_format(pool, "%s/%s", folder, names[which][1]);
    free(self);
    return path;
}
