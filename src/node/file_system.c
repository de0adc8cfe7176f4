#include "node/file_system.h"

#include <mntent.h>
#include <stdlib.h>
#include <string.h>

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return text_starts(path, folder) && (length == 1 || !path[length] || path[length] == '/');
}

/* The deepest mount counts, and of several in one place, the last. */
const char *file_system_type(struct pool *pool, const char *mounts, const char *folder)
{
    const char *type = "unknown";
    char *path = realpath(folder, NULL);
    FILE *table = path ? setmntent(mounts, "re") : NULL;
    size_t deepest = 0;
    for (const struct mntent *mount; table && (mount = getmntent(table));)
        if (is_within(path, mount->mnt_dir) && strlen(mount->mnt_dir) >= deepest) {
            deepest = strlen(mount->mnt_dir);
            type = text_format(pool, "%s", mount->mnt_type);
        }
    if (table)
        endmntent(table);
    free(path);
    return type;
}
