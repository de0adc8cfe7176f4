#include "profile/wrappers/sleep.h"

#include "base/clock.h"

#include <sys/resource.h>

/* Linux lets no sleep be shorter than its timer slack, 50 us. A reading costs two system calls, so
 * it is taken no more often than this. */
#define SLEEP_MIN_NS (40 * US)

/* What it may cost to give the core away and get it back. */
#define SWITCH_NS (10 * US)

static void read_now(struct sleep_watch *watch, int64_t now_ns)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    *watch = (struct sleep_watch){now_ns, clock_read_ns(CLOCK_THREAD_CPUTIME_ID), usage.ru_nvcsw};
}

bool sleep_watch(struct sleep_watch *watch, int64_t now_ns)
{
    bool due = now_ns - watch->read_ns >= SLEEP_MIN_NS;
    if (due)
        read_now(watch, now_ns);
    return due;
}

/* A thread that loses its core in mid-compute is off the CPU too, but not of its own accord. */
bool sleep_since(struct sleep_watch *watch, int64_t left_ns, int64_t now_ns)
{
    if (now_ns - left_ns < SLEEP_MIN_NS)
        return false;
    struct sleep_watch before = *watch;
    read_now(watch, now_ns);
    int64_t cpu_ns = watch->cpu_ns - before.cpu_ns - (left_ns - before.read_ns);
    return watch->switches > before.switches ? cpu_ns < (now_ns - left_ns) / 2 : cpu_ns < SWITCH_NS;
}
