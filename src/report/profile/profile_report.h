/* A profile, read and put into words. */
#ifndef NBC_REPORT_PROFILE_PROFILE_REPORT_H
#define NBC_REPORT_PROFILE_PROFILE_REPORT_H

#include "analysis/profile/site_groups.h"
#include "report/findings.h"

struct profile_report {
    struct profile profile;
    struct site_results sites;
    struct site_groups groups;
    struct findings findings; /* the first is the headline */
};

/* From the files that load_profile takes. Release the report even after a failure. */
bool profile_report_read(const char *const *paths, int64_t count, struct profile_report *report,
                         struct error *error);

/* From the profile that is in it already. */
void profile_report_build(struct profile_report *report);

void profile_report_release(struct profile_report *report);

void profile_report_print_summary(FILE *out, const struct profile_report *report);

#endif
