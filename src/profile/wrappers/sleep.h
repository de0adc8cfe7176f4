/* Tells whether a thread slept or computed between two polls, from its time on the CPU. */
#ifndef NBC_PROFILE_WRAPPERS_SLEEP_H
#define NBC_PROFILE_WRAPPERS_SLEEP_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. */
struct sleep_watch {
    int64_t read_ns, cpu_ns, switches;
};

/* After a poll that found nothing. Returns whether it took a reading. */
bool sleep_watch(struct sleep_watch *watch, int64_t now_ns);

/* Before the next poll. */
bool sleep_since(struct sleep_watch *watch, int64_t left_ns, int64_t now_ns);

#endif
