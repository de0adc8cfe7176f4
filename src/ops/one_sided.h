/* What must be known of one-sided transfers before they are measured. */
#ifndef NBC_OPS_ONE_SIDED_H
#define NBC_OPS_ONE_SIDED_H

#include "mpi/world.h"

/* Collective. Whether the library can make a window over all the ranks, which depends on the
 * network. */
bool one_sided_works(const struct world *world);

#endif
