/* Whether all the ranks were started alike. */
#ifndef NBC_MPI_AGREEMENT_H
#define NBC_MPI_AGREEMENT_H

#include "mpi/world.h"

/* Collective: sets each rank's facts against rank 0's. Ranks with other options, or another build,
 * are refused. Other variables or library settings become facts and a note in rank 0's run, and are
 * named if the job then hangs. */
bool agreement_check(const struct world *world, struct run *run, struct error *error);

#endif
