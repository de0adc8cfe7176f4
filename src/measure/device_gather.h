/* Shares out each node's devices among its ranks. */
#ifndef NBC_MEASURE_DEVICE_GATHER_H
#define NBC_MEASURE_DEVICE_GATHER_H

#include "mpi/world.h"
#include "node/placement_check.h"

/* Collective. Opens this rank's device, if the parameters call for one, and describes it. Call it
 * before the team starts. */
bool device_gather(const struct world *world, const struct parameters *params,
                   struct rank_device *device, struct run *run, struct error *error);

#endif
