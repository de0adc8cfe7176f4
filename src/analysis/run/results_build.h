/* From the visits of some launches to the result of each cell. */
#ifndef NBC_ANALYSIS_RUN_RESULTS_BUILD_H
#define NBC_ANALYSIS_RUN_RESULTS_BUILD_H

#include "analysis/run/results.h"

void results_build(const struct run *runs, int64_t count, struct results *results);

#endif
