/* Every time and ratio of one cell, with intervals, from its visits (doc/method.md). */
#ifndef NBC_ANALYSIS_METRICS_H
#define NBC_ANALYSIS_METRICS_H

#include "analysis/stats.h"
#include "data/run.h"

/* Times are typical ones, in microseconds. The first four follow enum sample_kind. */
enum metric {
    METRIC_COMM,
    METRIC_COMP,
    METRIC_OVERLAPPED,
    METRIC_BLOCKING,
    METRIC_CALL,
    METRIC_COMPUTE,
    METRIC_POLL,
    METRIC_WAIT,
    METRIC_IN_MPI,
    METRIC_IMPACT, /* a ratio, but like the times, a median over the visits */
    METRIC_SERIAL, /* blocking + comp */
    METRIC_OVERHEAD,
    METRIC_COMM_RATIO,
    METRIC_COMP_RATIO,
    METRIC_SPEEDUP,
    METRIC_CORE_SHARE,
    METRICS,
    METRIC_TIMES = METRIC_SERIAL,
};

/* Fills all but the core share. `visits` are in time order; there is at least one.
 * `calibrated_ns` is what the calibration expects for each unit of a visit's work, or NaN. */
void metrics_estimate(const struct visit *visits, int64_t count, double calibrated_ns,
                      struct estimate metrics[METRICS]);

/* The overhead ratio alone, at a fraction of the cost. */
struct estimate metrics_overhead(const struct visit *visits, int64_t count);

/* One figure for a whole series: short samples meet too few time slices to give their own. */
struct estimate metrics_core_share(const struct run *run, int64_t series);

/* How many rounds the visits span. */
int64_t metrics_rounds(const struct visit *visits, int64_t count);

#endif
