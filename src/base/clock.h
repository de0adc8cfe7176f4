/* This process's clocks, in nanoseconds. Inline, because timed code reads them. */
#ifndef NBC_BASE_CLOCK_H
#define NBC_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t clock_ns_of(const struct timespec *time)
{
    return time->tv_sec * SECOND + time->tv_nsec;
}

static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return clock_ns_of(&time);
}

/* Not MPI_Wtime: its origin differs between Open MPI's processes, and MPICH's can step. */
static inline int64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / SECOND, .tv_nsec = ns % SECOND};
}

#endif
