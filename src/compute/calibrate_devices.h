/* Measures every kernel on every device, one device at a time. */
#ifndef NBC_COMPUTE_CALIBRATE_DEVICES_H
#define NBC_COMPUTE_CALIBRATE_DEVICES_H

#include "compute/team.h"
#include "data/calibration.h"

/* Adds a rate for each device and kernel, device by device. `plan` has one thread. */
bool calibrate_devices(const struct team_plan *plan, struct calibration *calibration,
                       struct error *error);

#endif
