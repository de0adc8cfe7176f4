#include "node/memory.h"

#include "base/units.h"
#include "node/sysfile.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

struct hierarchy {
    const char *mount, *limit_file, *used_key;
};

static int64_t headroom(int64_t limit, int64_t used)
{
    return limit == NONE ? INT64_MAX : MAX(0, limit - MAX(0, used));
}

/* Batch systems set the limit on the job, some levels above the process. Page cache is not
 * counted as used, since the kernel gives it back. */
static int64_t cgroup_bytes(const char *root, const struct hierarchy *hierarchy, char *path)
{
    int64_t least = INT64_MAX;
    for (char *end = path + strcspn(path, "\n"); end; end = strrchr(path, '/')) {
        *end = '\0';
        int64_t limit =
            sysfile_number(root, "", "%s%s/%s", hierarchy->mount, path, hierarchy->limit_file);
        int64_t used =
            sysfile_number(root, hierarchy->used_key, "%s%s/memory.stat", hierarchy->mount, path);
        least = MIN(least, headroom(limit, used));
    }
    return least;
}

int64_t memory_node_bytes(const char *root)
{
    static const struct hierarchy v1 = {"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                        "total_rss "};
    static const struct hierarchy v2 = {"/sys/fs/cgroup", "memory.max", "anon "};
    int64_t least =
        headroom(sysfile_times(sysfile_number(root, "MemAvailable:", "/proc/meminfo"), KIB), 0);
    FILE *groups = sysfile_open(root, "/proc/self/cgroup");
    char line[PATH_MAX];
    while (groups && fgets(line, sizeof line, groups)) {
        const struct hierarchy *hierarchy = strstr(line, ":memory:")       ? &v1
                                            : strncmp(line, "0::", 3) == 0 ? &v2
                                                                           : NULL;
        char *path = strchr(line, '/');
        int64_t bytes = hierarchy && path ? cgroup_bytes(root, hierarchy, path) : INT64_MAX;
        least = MIN(least, bytes);
    }
    if (groups)
        fclose(groups);
    return least;
}

static int64_t rlimit_bytes(int resource, const char *used_key)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur > INT64_MAX)
        return INT64_MAX;
    return headroom((int64_t)limit.rlim_cur,
                    sysfile_times(sysfile_number("", used_key, "/proc/self/status"), KIB));
}

int64_t memory_process_bytes(void)
{
    int64_t mapped = rlimit_bytes(RLIMIT_AS, "VmSize:"),
            data = rlimit_bytes(RLIMIT_DATA, "VmData:");
    return MIN(mapped, data);
}
