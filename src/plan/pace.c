#include "plan/pace.h"

#include "base/clock.h"

#include <math.h>
#include <sys/param.h>

/* A shorter sample shows the cost of starting more than the speed of the core. */
#define SAMPLE_MIN_NS (50 * US)

/* Differences outside these factors are noise, or a fault that should show. */
#define FACTOR_MIN 1.02
#define FACTOR_MAX 4.0

void pace_note(struct pace *pace, int64_t units, int64_t ns)
{
    if (ns >= SAMPLE_MIN_NS)
        pace->unit_ps[pace->count++ % PACE_SAMPLES] = 1000 * ns / units;
}

int64_t pace_unit_ps(const struct pace *pace)
{
    const int64_t *ps = pace->unit_ps;
    return pace->count < PACE_SAMPLES ? 0 : MAX(MIN(ps[0], ps[1]), MIN(MAX(ps[0], ps[1]), ps[2]));
}

int64_t pace_units(const struct pace *pace, int64_t slowest_unit_ps, int64_t units)
{
    int64_t own_ps = pace_unit_ps(pace);
    double factor = own_ps ? (double)slowest_unit_ps / (double)own_ps : 1;
    return factor < FACTOR_MIN ? units : llround(fmin(factor, FACTOR_MAX) * (double)units);
}
