/* The answer for one series, in plain sentences. */
#ifndef NBC_REPORT_VERDICTS_H
#define NBC_REPORT_VERDICTS_H

#include "report/findings.h"
#include "report/run_set.h"

void verdicts_add(struct findings *findings, const struct run_set *set, int64_t series);

#endif
