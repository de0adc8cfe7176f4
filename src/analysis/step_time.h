/* The time of a step, by which runs and variants are set against each other (doc/comparing.md).
 *
 * A processor's speed drifts between launches, and the compute's time with it. So each launch gives
 * only its own transfer time and overhead ratio, and these are applied to one length of compute. */
#ifndef NBC_ANALYSIS_STEP_TIME_H
#define NBC_ANALYSIS_STEP_TIME_H

#include "analysis/results.h"

/* A smaller gain is not worth a change, and is within what launches differ by. */
#define STEP_WORTHWHILE_PERCENT 5.0

/* The compute of the cell `like`, as it would take in `cell`: fewer threads take longer over the
 * same work. */
double step_compute_us(const struct result *cell, const struct result *like);

/* What `cell` says of a step with the compute of `like`, overlapped or with the blocking call. */
double step_time_us(const struct result *cell, const struct result *like, bool blocking);

/* What a series says of an overlapped step with the size and the compute of `like`. Between two of
 * its sizes it is interpolated. NaN far outside them. */
struct estimate step_time(const struct results *results, int64_t series, const struct result *like);

/* By how many percent `b` takes longer than `a`. */
struct estimate step_change_percent(struct estimate a, struct estimate b);

/* 1 for a change that is clearly a slowdown, and of at least that size; -1 for such a gain; else 0.
 */
int step_direction(struct estimate change_percent, double least_percent);

#endif
