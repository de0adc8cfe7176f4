/* Evens out the ranks' compute times.
 *
 * A rank that ends its compute early does its part of the collective while the slower ones still
 * compute, and with shared memory or RDMA, their part too. That looks like overlap, though the
 * library did nothing in the background. So faster ranks get more work: a fixed amount, set before
 * each visit and the same in all its samples. The slowest rank does the cell's own work. */
#ifndef NBC_PLAN_PACE_H
#define NBC_PLAN_PACE_H

#include <stdint.h>

enum { PACE_SAMPLES = 3 };

/* One rank's recent times for a unit, in picoseconds. Starts zeroed. */
struct pace {
    int64_t unit_ps[PACE_SAMPLES], count;
};

/* Takes in a sample of compute alone. */
void pace_note(struct pace *pace, int64_t units, int64_t ns);

/* The median of the recent samples; 0 until there are enough. */
int64_t pace_unit_ps(const struct pace *pace);

/* The work that takes this rank as long as `units` takes the slowest. */
int64_t pace_units(const struct pace *pace, int64_t slowest_unit_ps, int64_t units);

#endif
