/* The text summary that bench_nbc and bench_nbc_report both print. */
#ifndef NBC_REPORT_SUMMARY_H
#define NBC_REPORT_SUMMARY_H

#include "report/findings.h"

#include <stdio.h>

/* What a run is about to be measured on, with the warnings known so far. */
void summary_print_start(FILE *out, const struct run *run);

/* Without the start, it continues what summary_print_start began, and repeats none of that. */
void summary_print(FILE *out, const struct study *study, bool with_start);

/* "rank R host H thread T cpu C" for every thread. */
void summary_print_placement(FILE *out, FILE *warnings, const struct run *run);

/* The two parts that every kind of summary has: the set-up, and the sentences about a series. */
void summary_print_setup(FILE *out, const struct findings *findings);
void summary_print_sentences(FILE *out, const struct findings *findings, int64_t series);

#endif
