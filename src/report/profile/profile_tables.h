/* The tables about a profile (doc/tables.md). */
#ifndef NBC_REPORT_PROFILE_PROFILE_TABLES_H
#define NBC_REPORT_PROFILE_PROFILE_TABLES_H

#include "report/profile/profile_report.h"

void profile_tables_print_sites(FILE *out, enum table_format format,
                                const struct profile_report *report);
void profile_tables_print_ranks(FILE *out, enum table_format format,
                                const struct profile_report *report);

/* "waits", "no-compute" or "blocking". */
const char *profile_tables_kind(const struct site_result *row);

/* The command of bench_nbc that measures a site, or "". */
const char *profile_tables_command(struct pool *pool, const struct site_result *row,
                                   const struct profile *profile);

#endif
