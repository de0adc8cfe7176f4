/* The per-core table of a calibration, with the cores that stand out. */
#ifndef NBC_COMPUTE_RATES_H
#define NBC_COMPUTE_RATES_H

#include "data/calibration.h"

/* The calibration has a rate for each kernel and core, kernel by kernel, as calibrate gives. */
void rates_print(FILE *out, const struct calibration *calibration);

#endif
