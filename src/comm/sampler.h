/* The timed loop. Every collective and every kind of sample goes through it. */
#ifndef NBC_COMM_SAMPLER_H
#define NBC_COMM_SAMPLER_H

#include "comm/global_clock.h"
#include "comm/progress.h"
#include "comm/watchdog.h"
#include "plan/pace.h"

enum { SAMPLER_DELAYS = 16 };

struct sampler {
    const struct world *world;
    struct global_clock clock;
    struct watchdog watchdog;
    struct exchange exchange;
    struct team *team;
    struct progress *progress; /* or NULL */
    bool polls;
    bool yields;  /* this rank's core is shared */
    bool crowded; /* some rank's is: a punctual start is not to be had */

    struct pace pace;
    int64_t slowest_unit_ps;

    int64_t agreed_ns; /* when the last rank entered the last reduction */
    int64_t delays_ns[SAMPLER_DELAYS], delay_count; /* from that instant until all were ready */
};

/* Collective. Takes the order's samples, and adds this rank's own times to `tally`. */
void sampler_visit(struct sampler *sampler, const struct order *order, struct outcome *outcome,
                   struct tally *tally);

/* Collective. Returns the time now, the same on all ranks. */
int64_t sampler_agree(struct sampler *sampler);

#endif
