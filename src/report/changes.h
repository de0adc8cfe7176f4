/* Reports a comparison of two studies. */
#ifndef NBC_REPORT_CHANGES_H
#define NBC_REPORT_CHANGES_H

#include "analysis/compare.h"
#include "report/findings.h"

/* The set-ups' differences, then the outcome, in sentences. */
void changes_findings(struct findings *findings, const struct study *before,
                      const struct study *after, const struct comparison *comparison);

void changes_print_summary(FILE *out, const struct findings *findings,
                           const struct comparison *comparison);
void changes_print_table(FILE *out, enum table_format format, const struct comparison *comparison);

#endif
