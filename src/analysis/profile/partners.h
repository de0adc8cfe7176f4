/* Whom each site waited for, and where lateness began that only passed through a rank. */
#ifndef NBC_ANALYSIS_PROFILE_PARTNERS_H
#define NBC_ANALYSIS_PROFILE_PARTNERS_H

#include "data/profile_file.h"

/* A sample's time at `site`, which another site is to blame for. */
struct blame {
    int32_t site, rank, other_site;
    float ns, stands_for; /* so many other calls */
};

/* Starts zeroed. */
struct partners {
    LIST(struct blame) waited_for; /* the rank that was late or busy, and where it posted */
    LIST(struct blame) held_up;    /* where a late rank had itself been waiting; no rank */
};

/* Sets those fields of the sites and the ranks, whose causes must be known, and releases the lists.
 * `scales` has, for each site, the factor for the calls that a sample stands for. */
void partners_name(struct partners *partners, const double *scales, struct profile *profile);

#endif
