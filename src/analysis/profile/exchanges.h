/* The sites whose requests complete together, taken as one, and the one that matters most. */
#ifndef NBC_ANALYSIS_PROFILE_EXCHANGES_H
#define NBC_ANALYSIS_PROFILE_EXCHANGES_H

#include "analysis/profile/sites.h"

/* Percentages are of the time of all ranks. */
struct exchange_result {
    const struct site_result *largest, *second; /* the second has another call, or is NULL */
    int64_t sites;
    double exposed_percent, percent[WAIT_CAUSES];
    const struct site_result *most[WAIT_CAUSES]; /* the site with the most of each */
    double inherited_percent, passed_on_percent;
    /* By where the waiting began: without the lateness that it inherits, and with that which it
     * passes on. */
    double root_percent[WAIT_CAUSES];
};

/* Release with free(rows.at). */
struct exchange_results {
    LIST(struct exchange_result) rows; /* by their numbers, from 1: the most exposed first */
    int64_t top;                       /* how many of them are worth a word */
    double percent[WAIT_CAUSES], root_percent[WAIT_CAUSES];
    enum wait_cause cause;              /* from which most waiting began */
    const struct exchange_result *main; /* with the most of that; NULL without any */
};

void exchanges_build(const struct site_results *sites, struct exchange_results *results);

#endif
