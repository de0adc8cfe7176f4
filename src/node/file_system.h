/* What kind of file system a folder is on. */
#ifndef NBC_NODE_FILE_SYSTEM_H
#define NBC_NODE_FILE_SYSTEM_H

#include "base/text.h"

/* As mount prints it, such as "lustre" or "tmpfs"; or "unknown". `mounts` is /proc/self/mounts,
 * or a test's own. */
const char *file_system_type(struct pool *pool, const char *mounts, const char *folder);

#endif
