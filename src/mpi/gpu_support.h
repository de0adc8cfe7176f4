/* Whether the MPI library takes buffers on a device. */
#ifndef NBC_MPI_GPU_SUPPORT_H
#define NBC_MPI_GPU_SUPPORT_H

#include "data/settings.h"
#include "mpi/world.h"

/* After MPI_Init and device_count. Fails when the library says that it does not. Otherwise adds a
 * note on what a crash would mean, since no library says which of its calls do. */
bool gpu_support_check(struct run *run, struct error *error);

/* Collective. What the manual of a GPU-aware library rules out on buffers on a GPU. */
struct device_limits gpu_support_limits(const struct world *world, struct pool *pool);

#endif
