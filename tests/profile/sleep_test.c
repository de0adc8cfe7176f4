/* Sleep and compute between two polls, on made-up times. The clock is the thread's CPU time. */
#include "check.h"
#include "fake_clock.h"
#include "profile/wrappers/sleep.h"

#include <sys/resource.h>

static long switches, readings;

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-*) */
int getrusage(__rusage_who_t who, struct rusage *usage)
{
    usage->ru_nvcsw = switches;
    readings++;
    return 0;
}
/* NOLINTEND(misc-unused-parameters,readability-inconsistent-*) */

static bool slept(int64_t gap_ns, int64_t cpu_ns, bool gave_way)
{
    struct sleep_watch watch = {0};
    sleep_watch(&watch, SECOND);
    fake_clock.now_ns += cpu_ns;
    switches += gave_way;
    return sleep_since(&watch, SECOND, SECOND + gap_ns);
}

static void the_shortest_sleep_is_seen(void)
{
    CHECK(slept(55 * US, 5 * US, true));
    CHECK(!slept(55 * US, 55 * US, false));
}

static void compute_with_a_short_sleep_in_it_is_compute(void)
{
    CHECK(!slept(MS, 900 * US, true));
}

static void a_yield_is_no_compute_but_compute_that_lost_its_core_is(void)
{
    CHECK(slept(4 * MS, 5 * US, false));
    CHECK(!slept(4 * MS, 50 * US, false));
}

static void a_tight_loop_of_polls_makes_few_system_calls(void)
{
    struct sleep_watch watch = {0};
    readings = 0;
    for (int64_t now_ns = 0; now_ns < MS; now_ns += 200) {
        sleep_watch(&watch, now_ns);
        CHECK(!sleep_since(&watch, now_ns, now_ns + 100));
    }
    CHECK(readings <= 50);
}

int main(void)
{
    RUN(the_shortest_sleep_is_seen);
    RUN(compute_with_a_short_sleep_in_it_is_compute);
    RUN(a_yield_is_no_compute_but_compute_that_lost_its_core_is);
    RUN(a_tight_loop_of_polls_makes_few_system_calls);
    return check_done();
}
