/* What a calibration expects of a run's compute: the reference for MPI impact. */
#ifndef NBC_ANALYSIS_RUN_CALIBRATION_MATCH_H
#define NBC_ANALYSIS_RUN_CALIBRATION_MATCH_H

#include "data/run.h"

/* Copies the calibration into the run and sets each rank's calibrated_unit_ns. Where it does not
 * apply to every rank, it sets none, and adds a note with the reason. */
void calibration_match(struct run *run, const struct calibration *calibration, const char *path,
                       const char *kernel);

/* The time of `units` on every thread, which the slowest sets, with this run's own time for a
 * launch; NONE without a calibration. */
int64_t calibration_match_ns(const struct run *run, int64_t units);

#endif
