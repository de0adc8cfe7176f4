/* Brings all the ranks' sites to rank 0. */
#ifndef NBC_PROFILE_MERGE_H
#define NBC_PROFILE_MERGE_H

#include "profile/sites.h"

/* Collective, along a binomial tree. Takes this rank's sites and run time, and on rank 0 leaves the
 * sums over all ranks. Returns whether this is rank 0. */
bool merge_ranks(struct site_table *table, int64_t run_ns, struct profile_total *total);

#endif
