/* The text summary that bench_nbc and bench_nbc_report both print. */
#ifndef NBC_REPORT_RUN_SUMMARY_H
#define NBC_REPORT_RUN_SUMMARY_H

#include "report/run/run_sentences.h"

#include <stdio.h>

/* For each series a sentence, its cells and the details; then the warnings, and what was run. */
void summary_print(FILE *out, const struct pooled_launches *set);

/* "rank R host H thread T cpu C" for every thread. */
void summary_print_placement(FILE *out, FILE *warnings, const struct run *run);

/* One line on how far a series has come. Round 0 is the search. */
void summary_print_progress(FILE *out, const struct run *run, const struct run_progress *progress);

/* The one warning that cannot wait for the summary, as there may be none. */
void summary_warn_of_crash(FILE *out, const struct run *run);

#endif
