#include "mpi/watchdog.h"

#include "base/clock.h"
#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TURN_S 0.5
#define BYSTANDER_S 12.0

static void report_hang(union sigval value)
{
    struct watchdog *watchdog = value.sival_ptr;
    bool inside = watchdog->inside;
    /* MPI is stuck, so the ranks cannot agree on who speaks. They take turns instead: those in the
     * collective first, low ranks first. The launcher ends the rest when the first one exits. */
    double wait_s = TURN_S * log2(watchdog->rank + 1.0) + (inside ? 0 : BYSTANDER_S);
    struct timespec pause = clock_timespec(llround(wait_s * 1e9));
    clock_nanosleep(CLOCK_MONOTONIC, 0, &pause, NULL);
    dprintf(STDERR_FILENO,
            "bench_nbc: %s of %" PRId64
            " bytes hangs: rank %d has %s for over %s. The finished rounds are saved. "
            "If the machine is only slow, raise --watchdog.\n",
            watchdog->collective, (int64_t)watchdog->bytes, watchdog->rank,
            inside ? "been in it" : "waited for the other ranks",
            units_duration((double)watchdog->limit_ns).text);
    _exit(EXIT_FAILURE);
}

bool watchdog_start(struct watchdog *watchdog, int rank, struct error *error)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = report_hang,
                             .sigev_value.sival_ptr = watchdog};
    watchdog->rank = rank;
    watchdog->created = timer_create(CLOCK_MONOTONIC, &event, &watchdog->timer) == 0;
    return watchdog->created ||
           error_set(
               error,
               "cannot start the watchdog: %s. Raise the limits on processes and pending signals.",
               strerror(errno));
}

void watchdog_stop(struct watchdog *watchdog)
{
    if (watchdog->created)
        timer_delete(watchdog->timer);
}

void watchdog_arm(struct watchdog *watchdog, const char *collective, int64_t bytes,
                  int64_t limit_ns)
{
    watchdog->collective = collective;
    watchdog->bytes = bytes;
    watchdog->limit_ns = limit_ns;
    timer_settime(watchdog->timer, 0, &(struct itimerspec){.it_value = clock_timespec(limit_ns)},
                  NULL);
}
