/* What limits trust in the answers, and how good the measurement was. */
#ifndef NBC_REPORT_WARNINGS_H
#define NBC_REPORT_WARNINGS_H

#include "report/findings.h"
#include "report/run_set.h"

void warnings_add(struct findings *findings, const struct run_set *set);

#endif
