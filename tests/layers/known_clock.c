/* The true clock for the layer, and a slow, shifted or drifting CLOCK_MONOTONIC for the program. */
#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

#include "environment.h"
#include "known.h"

enum { NS_PER_S = 1000000000 };

static int (*real_gettime)(clockid_t, struct timespec *);
static int (*real_nanosleep)(clockid_t, int, const struct timespec *, struct timespec *);

/* shown = true + offset + drift * (true - origin) */
static int64_t origin_ns, offset_ns, read_cost_ns;
static double drift;

static int64_t to_ns(const struct timespec *time)
{
    return (int64_t)time->tv_sec * NS_PER_S + time->tv_nsec;
}

static struct timespec from_ns(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S};
}

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    real_gettime(clock, &now);
    return to_ns(&now);
}

static void set_up(void)
{
    real_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    real_nanosleep = dlsym(RTLD_NEXT, "clock_nanosleep");
    if (!real_gettime || !real_nanosleep)
        layer_fail("cannot find the C library's clock functions");
    const struct settings *settings = settings_get();
    read_cost_ns = settings->clock_read_ns;
    if (!settings->is_chosen_rank)
        return;
    origin_ns = read_ns(CLOCK_MONOTONIC);
    offset_ns = settings->clock_offset_ns;
    drift = settings->clock_drift;
    if (origin_ns + offset_ns < 0)
        layer_fail("KNOWN_CLOCK_OFFSET_S would make the clock negative; use a positive offset");
}

/* A constructor would be too late: other libraries read the clock in theirs. */
static void set_up_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
}

int64_t true_now_ns(void)
{
    set_up_once();
    return read_ns(CLOCK_MONOTONIC);
}

int64_t true_realtime_ns(void)
{
    set_up_once();
    return read_ns(CLOCK_REALTIME);
}

void spin_until(int64_t end_ns)
{
    while (true_now_ns() < end_ns)
        continue;
}

static bool is_distorted(clockid_t clock)
{
    return clock == CLOCK_MONOTONIC && (offset_ns != 0 || drift != 0);
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    set_up_once();
    if (clock == CLOCK_MONOTONIC && read_cost_ns)
        spin_until(true_now_ns() + read_cost_ns);
    if (!is_distorted(clock))
        return real_gettime(clock, time);
    int64_t true_ns = read_ns(clock);
    *time = from_ns(true_ns + offset_ns + (int64_t)(drift * (double)(true_ns - origin_ns)));
    return 0;
}

/* The kernel would take a deadline from the shown clock for a true one. */
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    set_up_once();
    if (!is_distorted(clock) || !(flags & TIMER_ABSTIME))
        return real_nanosleep(clock, flags, time, left);
    double since_origin_ns = (double)(to_ns(time) - offset_ns - origin_ns) / (1 + drift);
    struct timespec end = from_ns(origin_ns + (since_origin_ns > 0 ? (int64_t)since_origin_ns : 0));
    return real_nanosleep(clock, flags, &end, left);
}
