/* What changed from an old run to a new one, in words and as a table. */
#ifndef NBC_REPORT_COMPARE_REPORT_H
#define NBC_REPORT_COMPARE_REPORT_H

#include "analysis/compare.h"
#include "report/findings.h"
#include "report/labelled_runs.h"

/* Adds what differs in the set-up, and whether the step got slower. */
void compare_report_findings(struct findings *findings, const struct labelled_run runs[2],
                             const struct comparison *comparison, double threshold_percent,
                             bool is_whole);

/* A line for each cell that changed. */
void compare_report_print_changes(FILE *out, const struct comparison *comparison);

void compare_report_print_table(FILE *out, enum table_format format,
                                const struct comparison *comparison);

#endif
