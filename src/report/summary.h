/* The text summary that bench_nbc and bench_nbc_report both print. */
#ifndef NBC_REPORT_SUMMARY_H
#define NBC_REPORT_SUMMARY_H

#include "report/run_findings.h"

#include <stdio.h>

/* What a run is about to be measured on, with the warnings known so far. */
void summary_print_start(FILE *out, const struct run *run);

/* Without the start, it continues what summary_print_start began, and repeats none of that. */
void summary_print(FILE *out, const struct run_set *set, bool with_start);

/* "rank R host H thread T cpu C" for every thread. */
void summary_print_placement(FILE *out, FILE *warnings, const struct run *run);

/* One line on how far a series has come. Round 0 is the search. */
void summary_print_progress(FILE *out, const struct run *run, const struct run_progress *progress);

#endif
