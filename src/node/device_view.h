/* Which of a node's devices a rank takes.
 *
 * OpenMP numbers the devices that a process can see, so one number means the same device only to
 * ranks that see the same. A batch system narrows that with variables, or by denying the files. */
#ifndef NBC_NODE_DEVICE_VIEW_H
#define NBC_NODE_DEVICE_VIEW_H

#include <stdbool.h>
#include <stdint.h>

struct device_view {
    uint64_t files, variables; /* a bit for each GPU's file that is open; a hash of the variables */
    char text[80];             /* the start of those variables, as NAME=VALUE */
};

/* After the OpenMP runtime has counted its devices, and so opened them. `root` as in sysfile.h. */
struct device_view device_view_read(const char *root);

/* `views` are those of all the node's ranks. Ranks with the same view take its `devices` in turn.
 * `shared` says that they are more than the devices. */
int device_view_choose(const struct device_view *views, int count, int index, int devices,
                       bool *shared);

#endif
