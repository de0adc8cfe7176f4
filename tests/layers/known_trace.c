/* The true instants at which this rank entered its non-blocking collectives. */
#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "environment.h"
#include "known.h"

enum { CAPACITY = 1 << 21 };

static int64_t *instants_ns;
static atomic_size_t count;

void trace_open(void)
{
    if (!settings_get()->trace_prefix)
        return;
    /* Populated now, since a page fault would delay the very call that is being recorded. */
    instants_ns = mmap(NULL, CAPACITY * sizeof *instants_ns, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (instants_ns == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr): libc's own constant */
        layer_fail("no memory for KNOWN_TRACE");
}

void trace_record(void)
{
    if (!instants_ns)
        return;
    int64_t now_ns = true_realtime_ns();
    size_t index = count++;
    if (index >= CAPACITY)
        layer_fail("KNOWN_TRACE holds only %d operations", CAPACITY);
    instants_ns[index] = now_ns;
}

void trace_write(int rank)
{
    if (!instants_ns)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.%d", settings_get()->trace_prefix, rank);
    FILE *file = fopen(path, "w");
    for (size_t i = 0; file && i < count; i++)
        fprintf(file, "%" PRId64 "\n", instants_ns[i]);
    if (!file || ferror(file) || fclose(file) != 0)
        layer_fail("cannot write %s: %s", path, strerror(errno));
}
