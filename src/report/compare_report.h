/* Reports a comparison of two sets of launches. */
#ifndef NBC_REPORT_COMPARE_REPORT_H
#define NBC_REPORT_COMPARE_REPORT_H

#include "analysis/compare.h"
#include "report/run_findings.h"

/* The set-ups' differences, then the outcome, in sentences. */
void compare_report_findings(struct findings *findings, const struct run_set *before,
                             const struct run_set *after, const struct comparison *comparison);

void compare_report_print_summary(FILE *out, const struct findings *findings,
                                  const struct comparison *comparison);
void compare_report_print_table(FILE *out, enum table_format format,
                                const struct comparison *comparison);

#endif
