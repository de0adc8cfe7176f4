/* Measures every kernel on every core of a team, alone and with all cores busy. */
#ifndef NBC_COMPUTE_CALIBRATE_H
#define NBC_COMPUTE_CALIBRATE_H

#include "compute/team.h"
#include "data/calibration.h"

/* Adds a rate for each kernel and thread, kernel by kernel. */
bool calibrate(struct team *team, const struct placement *placement,
               struct calibration *calibration, struct error *error);

/* How the time for one kernel is shared out. */
struct calibrate_schedule {
    int passes;
    int64_t alone_ns, busy_ns; /* of one core's turn, and of the turn of all, in each pass */
};

struct calibrate_schedule calibrate_schedule(int cores);

#endif
