/* The set-up and the tables of runs side by side. */
#ifndef NBC_REPORT_RANKING_REPORT_H
#define NBC_REPORT_RANKING_REPORT_H

#include "analysis/ranking.h"
#include "report/findings.h"
#include "report/labelled_runs.h"

/* Adds what the runs are, and what is amiss with them. */
void ranking_report_setup(struct findings *findings, const struct labelled_runs *runs);

/* Each run's step time for each size. */
void ranking_report_print_times(FILE *out, const struct labelled_runs *runs,
                                const struct ranking *ranking);

void ranking_report_print_table(FILE *out, enum table_format format,
                                const struct labelled_runs *runs, const struct ranking *ranking);

#endif
