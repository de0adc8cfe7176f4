/* The sites that a report tells of together: those whose requests complete together, and those at
 * one place. Also the group that matters most. */
#ifndef NBC_ANALYSIS_PROFILE_SITE_GROUPS_H
#define NBC_ANALYSIS_PROFILE_SITE_GROUPS_H

#include "analysis/profile/site_result.h"

/* Percentages are of the time of all ranks. */
struct site_group {
    const struct site_result *largest, *second; /* the second has another call, or is NULL */
    double exposed_percent, percent[WAIT_CAUSES];
    const struct site_result *most[WAIT_CAUSES]; /* the site with the most of each */
    double inherited_percent, passed_on_percent;
    /* By where the waiting began: without the lateness that it inherits, and with that which it
     * passes on. */
    double root_percent[WAIT_CAUSES];
};

/* Release with free(rows.at). */
struct site_groups {
    LIST(struct site_group) rows; /* by their numbers, from 1: the most exposed first */
    int64_t top;                  /* how many of them are worth a word */
    double percent[WAIT_CAUSES], root_percent[WAIT_CAUSES];
    enum wait_cause cause;         /* from which most waiting began */
    const struct site_group *main; /* with the most of that; NULL without any */
};

/* Sets each row's exchange and group. The rows are in their last order. */
void site_groups_number(struct profile *profile, struct site_results *sites);

void site_groups_build(const struct site_results *sites, struct site_groups *results);

#endif
