/* Private to the kernels: the count of work done, and the values that follow from it.
 *
 * A kernel sweeps over its arrays again and again, one unit at each position. It adds a term made
 * of small integers for SWEEP_TURN passes, then subtracts it for as many. Results are thus exact
 * and bounded for ever, and follow from the count of units alone. */
#ifndef NBC_COMPUTE_KERNEL_SWEEP_H
#define NBC_COMPUTE_KERNEL_SWEEP_H

#include <stdint.h>
#include <stdlib.h>

#include "compute/kernel.h"

enum { SWEEP_TURN = 64, SWEEP_PERIOD = 2 * SWEEP_TURN, SWEEP_ALIGN_BYTES = 64 };

/* Does the unit at `position` for the time number `pass`, from 0. */
typedef void sweep_unit(void *state, int64_t position, int64_t pass);

/* For ISA_EACH: lists the functions unit_baseline, unit_avx2 and so on. */
#define SWEEP_UNIT_OF(isa) unit_##isa,

/* The first member of every kernel's state. Its alignment starts what follows on a cache line. */
struct sweep {
    _Alignas(SWEEP_ALIGN_BYTES) sweep_unit *unit;
    int64_t positions;
    int64_t units_done;
};

/* A state of `bytes`, a multiple of SWEEP_ALIGN_BYTES, with only its sweep set. May be NULL. */
static inline void *sweep_create(int64_t bytes, sweep_unit *unit, int64_t positions)
{
    struct sweep *sweep = aligned_alloc(SWEEP_ALIGN_BYTES, (size_t)bytes);
    if (sweep)
        *sweep = (struct sweep){.unit = unit, .positions = positions};
    return sweep;
}

static inline void sweep_run(void *state, int64_t units)
{
    struct sweep *sweep = state;
    int64_t pass = sweep->units_done / sweep->positions;
    int64_t position = sweep->units_done % sweep->positions;
    for (int64_t i = 0; i < units; i++) {
        sweep->unit(state, position, pass);
        if (++position == sweep->positions) {
            position = 0;
            pass++;
        }
    }
    sweep->units_done += units;
}

/* Whether a pass adds (1) or subtracts (-1). */
static inline double sweep_sign(int64_t pass)
{
    return pass % SWEEP_PERIOD < SWEEP_TURN ? 1 : -1;
}

/* The sum of the signs of the first `passes` passes. */
static inline double sweep_height(int64_t passes)
{
    int64_t phase = passes % SWEEP_PERIOD;
    return (double)(phase < SWEEP_TURN ? phase : SWEEP_PERIOD - phase);
}

/* The height that the units done so far have reached at `position`. */
static inline double sweep_height_at(const struct sweep *sweep, int64_t position)
{
    int64_t whole_passes = sweep->units_done / sweep->positions;
    return sweep_height(whole_passes + (position < sweep->units_done % sweep->positions));
}

/* An input from 1 to 16. It has no short period, so that a wrong index gives a wrong result. */
static inline double sweep_input(int64_t index)
{
    uint64_t mixed = (uint64_t)index * 0x9e3779b97f4a7c15U;
    return (double)(1 + (int)((mixed * mixed) >> 60));
}

#endif
