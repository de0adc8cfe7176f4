/* A profile in words and as a table. */
#ifndef NBC_REPORT_PROFILE_REPORT_H
#define NBC_REPORT_PROFILE_REPORT_H

#include "analysis/sites.h"
#include "report/findings.h"

struct profile_report {
    struct profile profile;
    struct site_results sites;
    struct findings findings; /* the first is the headline */
};

/* Release the report even after a failure. */
bool profile_report_read(const char *path, struct profile_report *report, struct error *error);
void profile_report_release(struct profile_report *report);

void profile_report_print_summary(FILE *out, const struct profile_report *report);
void profile_report_print_table(FILE *out, enum table_format format,
                                const struct profile_report *report);

/* "halo.c:78 in exchange", with a caller in the program for a site in a library. */
const char *profile_report_site_name(struct pool *pool, const struct site *site);

#endif
