/* Ends a job that hangs.
 *
 * It counts the ticks of a kernel timer, not the time. A suspended process misses its ticks, so a
 * pause of any length counts as one. Arming it starts the timer anew, so that in a normal run
 * nothing ever ticks. */
#ifndef NBC_MPI_WATCHDOG_H
#define NBC_MPI_WATCHDOG_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

struct watchdog {
    timer_t timer;
    bool created;
    int64_t margin_ns, armed_ns, paused_ns;
    _Atomic int rank;
    _Atomic(const char *) what, hint;
    _Atomic int64_t bytes, limit_ns, ticks;
    atomic_bool inside; /* this rank is in what is watched, not waiting for others after it */
};

/* `margin_ns` is how long something may be overdue. */
bool watchdog_start(struct watchdog *watchdog, int64_t margin_ns, struct error *error);
void watchdog_stop(struct watchdog *watchdog);

/* Watches an operation of that size: a few samples that should take `sample_ns` each, or the work
 * on `touched_bytes` of its buffers. */
void watchdog_arm(struct watchdog *watchdog, const char *operation, int64_t bytes, double sample_ns,
                  double touched_bytes);

/* Watches something that has no expected time and may be very slow, such as "the start of MPI". */
void watchdog_arm_slow(struct watchdog *watchdog, const char *what);

/* How long this process has stood still since the last call. Short pauses go unseen. */
int64_t watchdog_take_pause_ns(struct watchdog *watchdog);

static inline void watchdog_mark(struct watchdog *watchdog, bool inside)
{
    atomic_store_explicit(&watchdog->inside, inside, memory_order_relaxed);
}

#endif
