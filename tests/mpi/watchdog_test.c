/* The watchdog, with a made-up timer on a made-up clock. */
#include "check.h"
#include "fake_clock.h"
#include "mpi/watchdog.h"

#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

static struct sigevent event;
static int64_t period_ns, due_ns;
static jmp_buf ended;
static struct watchdog watchdog;

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-*) */
int timer_create(clockid_t clock, struct sigevent *asked, timer_t *timer)
{
    event = *asked;
    return 0;
}

int timer_settime(timer_t timer, int flags, const struct itimerspec *times, struct itimerspec *old)
{
    period_ns = clock_ns_of(&times->it_interval);
    due_ns = fake_clock.now_ns + clock_ns_of(&times->it_value);
    return 0;
}

void _exit(int status)
{
    longjmp(ended, 1);
}
/* NOLINTEND(misc-unused-parameters,readability-inconsistent-*) */

static void start(int rank, bool inside)
{
    watchdog = (struct watchdog){.rank = rank};
    fake_clock.now_ns = SECOND;
    watchdog_start(&watchdog, 30 * SECOND, &(struct error){0});
    watchdog_arm(&watchdog, "ibcast", 64, 100 * MS, 0);
    watchdog_mark(&watchdog, inside);
}

static void run_for(int64_t ns)
{
    int64_t end_ns = fake_clock.now_ns + ns;
    for (; due_ns <= end_ns; due_ns += period_ns) {
        fake_clock.now_ns = due_ns;
        event.sigev_notify_function(event.sigev_value);
    }
    fake_clock.now_ns = end_ns;
}

/* The kernel makes one tick of all those that a stopped process has missed. */
static void suspend_for(int64_t ns)
{
    fake_clock.now_ns += ns;
    due_ns = fake_clock.now_ns;
    run_for(0);
}

static double seconds_until_it_ends_the_job(void)
{
    int64_t from_ns = fake_clock.now_ns;
    if (!setjmp(ended))
        run_for(10000 * SECOND);
    return (double)(fake_clock.now_ns - from_ns) / 1e9;
}

static double seconds_on(int rank, bool inside)
{
    start(rank, inside);
    return seconds_until_it_ends_the_job();
}

static void a_hang_ends_the_job_when_it_is_overdue_by_the_margin(void)
{
    CHECK_NEAR(seconds_on(0, true), 35, 0.25);
}

static void large_buffers_get_time_to_be_touched(void)
{
    start(0, true);
    watchdog_arm(&watchdog, "ibcast", 10000000000, 0, 1e10);
    watchdog_mark(&watchdog, true);
    CHECK_NEAR(seconds_until_it_ends_the_job(), 230, 0.25);
}

static void a_visit_of_the_default_grid_meets_no_tick(void)
{
    start(0, true);
    run_for(200 * MS);
    CHECK(watchdog.ticks == 0);
}

static void any_rank_that_hangs_speaks_before_those_that_wait_for_it(void)
{
    CHECK(seconds_on(1, true) >= seconds_on(0, true) + 0.5);
    CHECK(seconds_on(1000000, true) + 1 < seconds_on(0, false));
    CHECK(seconds_on(1000000, false) < 60);
}

static void the_start_of_a_job_may_take_ten_minutes(void)
{
    start(0, false);
    watchdog_arm_slow(&watchdog, "the start of MPI");
    CHECK_NEAR(seconds_until_it_ends_the_job(), 600, 0.25);
}

static void a_suspension_is_no_hang(void)
{
    start(0, true);
    suspend_for(3600 * SECOND);
    CHECK_NEAR(seconds_until_it_ends_the_job(), 35, 0.5);
}

static void a_suspension_is_told_from_a_late_tick(void)
{
    start(0, true);
    suspend_for(600 * MS);
    run_for(10 * SECOND);
    CHECK(watchdog_take_pause_ns(&watchdog) == 0);
    suspend_for(2 * SECOND);
    CHECK_NEAR((double)watchdog_take_pause_ns(&watchdog), 2e9, 0.25e9);
    CHECK(watchdog_take_pause_ns(&watchdog) == 0);
}

int main(void)
{
    RUN(a_hang_ends_the_job_when_it_is_overdue_by_the_margin);
    RUN(large_buffers_get_time_to_be_touched);
    RUN(a_visit_of_the_default_grid_meets_no_tick);
    RUN(any_rank_that_hangs_speaks_before_those_that_wait_for_it);
    RUN(the_start_of_a_job_may_take_ten_minutes);
    RUN(a_suspension_is_no_hang);
    RUN(a_suspension_is_told_from_a_late_tick);
    return check_done();
}
