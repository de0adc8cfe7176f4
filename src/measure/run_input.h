/* What rank 0 reads before it measures. The run has its series and ranks. */
#ifndef NBC_MEASURE_RUN_INPUT_H
#define NBC_MEASURE_RUN_INPUT_H

#include "data/run.h"

/* Applies the calibration to the run. Without a `path`, the default file serves if it is there. */
bool run_input_calibration(const char *path, struct run *run, struct error *error);

/* Reads a run to replay, and checks that it suits this one. Release it even after a failure. */
bool run_input_replay(const char *path, struct run *run, struct run *replay, struct error *error);

#endif
