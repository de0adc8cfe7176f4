/* Ends a job whose collective hangs. It is a kernel timer: nothing runs until it expires. */
#ifndef NBC_MPI_WATCHDOG_H
#define NBC_MPI_WATCHDOG_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

struct watchdog {
    timer_t timer;
    bool created;
    int rank;
    _Atomic(const char *) collective;
    _Atomic int64_t bytes, limit_ns;
    atomic_bool
        inside; /* this rank is in the measured collective, not waiting for others after it */
};

bool watchdog_start(struct watchdog *watchdog, int rank, struct error *error);
void watchdog_stop(struct watchdog *watchdog);

/* A limit of 0 disarms it. */
void watchdog_arm(struct watchdog *watchdog, const char *collective, int64_t bytes,
                  int64_t limit_ns);

static inline void watchdog_mark(struct watchdog *watchdog, bool inside)
{
    atomic_store_explicit(&watchdog->inside, inside, memory_order_relaxed);
}

#endif
