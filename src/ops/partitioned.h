/* Finds out how far partitioned transfers work in this job. */
#ifndef NBC_OPS_PARTITIONED_H
#define NBC_OPS_PARTITIONED_H

#include "mpi/world.h"

/* Collective. False when a test completes a send whose partitions are not ready, as in Open
 * MPI 5.0. Call it before any partitioned transfer: that library needs every rank in its first one,
 * also a rank that has no partner. */
bool partitioned_can_be_tested(const struct world *world);

#endif
