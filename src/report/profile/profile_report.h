/* A profile's results, with their sentences. */
#ifndef NBC_REPORT_PROFILE_PROFILE_REPORT_H
#define NBC_REPORT_PROFILE_PROFILE_REPORT_H

#include "analysis/profile/profile_results.h"
#include "report/findings.h"

struct profile_report {
    const struct profile_results *results;
    struct findings findings; /* the first is the headline */
};

#endif
