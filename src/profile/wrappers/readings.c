#include "profile/wrappers/readings.h"

#include "base/clock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

static int64_t first_queued_ns;

/* The closest of three tries, since an interrupt may come between the two clocks. */
static struct clock_pair read_clocks(void)
{
    struct clock_pair best = {0};
    int64_t least_ns = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        int64_t before_ns = clock_now_ns(), wall_ns = clock_read_ns(CLOCK_REALTIME),
                apart_ns = clock_now_ns() - before_ns;
        if (apart_ns < least_ns) {
            best = (struct clock_pair){before_ns + apart_ns / 2, wall_ns};
            least_ns = apart_ns;
        }
    }
    return best;
}

/* The first thread's time on a run queue; 0 from a kernel that does not count it. */
static int64_t read_queued_ns(void)
{
    char text[80] = "", *rest;
    int file = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
    bool known = read(file, text, sizeof text - 1) > 0;
    close(file);
    return known && strtoll(text, &rest, 10) >= 0 ? strtoll(rest, NULL, 10) : 0;
}

void readings_start(struct rank_tables *tables)
{
    first_queued_ns = read_queued_ns();
    tables->first_clock = tables->last_clock = read_clocks();
}

void readings_update(struct rank_tables *tables)
{
    tables->last_clock = read_clocks();
    tables->queued_percent = 100 * MAX(0, read_queued_ns() - first_queued_ns) /
                             MAX(1, tables->last_clock.own_ns - tables->first_clock.own_ns);
}
