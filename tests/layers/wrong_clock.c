/* On the host named node1, CLOCK_REALTIME is WRONG_CLOCK_S ahead. It and CLOCK_MONOTONIC also gain
 * WRONG_CLOCK_PPM. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int (*next)(clockid_t, struct timespec *);
static double offset_ns, drift;
static int64_t origin_ns;

static int64_t read_ns(clockid_t clock)
{
    struct timespec time;
    next(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* A constructor would be too late: other libraries read the clock in theirs. */
static void set_up(void)
{
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    next = dlsym(RTLD_NEXT, "clock_gettime");
    origin_ns = read_ns(CLOCK_MONOTONIC);
    if (strcmp(host, "node1") == 0) {
        offset_ns = 1e9 * strtod(getenv("WRONG_CLOCK_S") ?: "0", NULL);
        drift = 1e-6 * strtod(getenv("WRONG_CLOCK_PPM") ?: "0", NULL);
    }
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!next)
        set_up();
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)
        return next(clock, time);
    int64_t own_ns = read_ns(CLOCK_MONOTONIC),
            ns = (clock == CLOCK_REALTIME ? read_ns(clock) + (int64_t)offset_ns : own_ns) +
                 (int64_t)(drift * (double)(own_ns - origin_ns));
    *time = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}
