/* Runs side by side, from the files to what is printed. */
#ifndef NBC_REPORT_RUNS_REPORT_H
#define NBC_REPORT_RUNS_REPORT_H

#include "report/compare_report.h"
#include "report/ranking_report.h"

struct runs_report {
    struct labelled_runs runs;
    struct ranking ranking;
    bool is_pair; /* an old run and a new one, which have a comparison too */
    struct comparison comparison;
    struct findings findings;
};

/* Works out the rest from `runs`. */
void runs_report_build(struct runs_report *report, enum along along, double threshold_percent);
void runs_report_print_summary(FILE *out, const struct runs_report *report);

/* Fails unless the new run of a pair can vouch for every cell of the old. */
bool runs_report_check_whole(const struct runs_report *report, struct error *error);

void runs_report_release(struct runs_report *report);

#endif
