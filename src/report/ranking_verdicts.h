/* What runs side by side come to, in words. */
#ifndef NBC_REPORT_RANKING_VERDICTS_H
#define NBC_REPORT_RANKING_VERDICTS_H

#include "analysis/ranking.h"
#include "report/findings.h"
#include "report/labelled_runs.h"

/* Adds who wins at which sizes; along dates, where the step changed; along ranks, how it grows. */
void ranking_verdicts_add(struct findings *findings, const struct labelled_runs *runs,
                          const struct ranking *ranking, enum along along);

#endif
