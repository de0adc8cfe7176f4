/* A thread's compute, with a made-up kernel on a made-up clock. */
#include "check.h"
#include "compute/work.h"
#include "fake_clock.h"

static struct machine {
    int64_t unit_ns, done, polls;
    int64_t launches;
    int64_t pause_at_ns, pause_ns; /* the core is taken away once */
} machine;

static void start(int64_t read_ns, struct machine made_up)
{
    fake_clock.now_ns = 0;
    fake_clock.read_ns = read_ns;
    machine = made_up;
}

static void run_units(void *state, int64_t units)
{
    (void)state;
    machine.done += units;
    machine.launches += units > 0;
    fake_clock.now_ns += units * machine.unit_ns;
    if (fake_clock.now_ns >= machine.pause_at_ns) {
        fake_clock.now_ns += machine.pause_ns;
        machine.pause_ns = 0;
    }
}

static const struct kernel kernel = {.run = run_units};
static const struct work_thread thread = {&kernel, NULL, 500, 3};

/* 16 ms of work beside a transfer of 1 ms, with a pause at some time. */
static struct work_times timed(int64_t length_ns, int64_t pause_at_ns, int64_t pause_ns)
{
    struct work_plan plan = work_plan(32000, MS, 0, 16 * MS, 30);
    struct work_times times = {0};
    start(30, (struct machine){.unit_ns = 500, .pause_at_ns = pause_at_ns, .pause_ns = pause_ns});
    work_run(&thread, &plan, length_ns, NULL, &times);
    return times;
}

static void alone_it_does_the_work_and_overlapped_it_keeps_the_deadline(void)
{
    CHECK_NEAR((double)timed(0, 0, 0).full_work_ns, 16e6, 2e3);
    CHECK(machine.done == 32000);
    struct work_times times = timed(20 * MS, 0, 0);
    CHECK_NEAR((double)times.elapsed_ns, 20e6, 50);
    CHECK_NEAR((double)times.full_work_ns, 16e6, 5e3);
}

static void time_that_is_taken_from_it_is_counted(void)
{
    struct work_times times = timed(16 * MS, 1800 * US, MS);
    CHECK_NEAR((double)times.elapsed_ns, 16e6, 50);
    CHECK_NEAR((double)times.first_part_ns, 3e6, 100);
    CHECK_NEAR((double)times.full_work_ns, 17e6, 5e3);
    CHECK_NEAR((double)timed(16 * MS, 9 * MS, 600 * US).pauses_ns, 6e5, 100);
    CHECK(timed(16 * MS, 9 * MS, 400 * US).pauses_ns == 0);
    /* Even when the deadline has passed by then, the first part is done. */
    CHECK(timed(16 * MS, 0, 30 * MS).elapsed_ns > 32 * MS && machine.done == 4000);
}

static void no_first_part_outlasts_the_slowest_threads_work(void)
{
    struct work_plan plan = work_plan(2000, MS, 0, MS, 30);
    struct work_times times = {0};
    work_limit_first_part(&plan, 600);
    start(30, (struct machine){.unit_ns = 500});
    work_run(&thread, &plan, 0, NULL, &times);
    CHECK(machine.done == 2400);
    CHECK_NEAR((double)times.full_work_ns, 1e6, 100);
}

static void time_in_the_post_shortens_the_first_part(void)
{
    CHECK(work_plan(32000, MS, 300 * US, 16 * MS, 30).first_part_ns == 1400 * US);
    struct work_plan plan = work_plan(32000, MS, 2 * MS, 16 * MS, 30);
    CHECK(plan.first_part_ns == 0 && plan.warm_up_ns == MS);
}

static void a_device_gets_one_launch_and_then_idles_to_the_deadline(void)
{
    struct work_thread device = {&(struct kernel){.on_device = true, .run = run_units}, NULL, 500,
                                 0};
    struct work_plan plan = work_plan(32000, MS, 0, 16 * MS, 30);
    struct work_times times = {0};
    start(30, (struct machine){.unit_ns = 500});
    work_run(&device, &plan, 17 * MS, NULL, &times);
    CHECK(machine.launches == 1 && machine.done == 32000);
    CHECK_NEAR((double)times.first_part_ns, 16e6, 50);
    CHECK_NEAR((double)times.elapsed_ns, 17e6, 50);
    work_warm_up(&device, &plan);
    CHECK(machine.launches == 2);
}

static void a_slow_clock_is_read_seldom(void)
{
    struct work_plan plan = work_plan(32000, 2 * US, 0, 16 * MS, 1200);
    struct work_times times = {0};
    start(1200, (struct machine){.unit_ns = 500});
    work_run(&thread, &plan, 0, NULL, &times);
    CHECK_NEAR((double)times.full_work_ns, 16e6, 0.011 * 16e6);
}

static void a_warm_up_is_short_and_sees_past_a_cold_start(void)
{
    struct work_plan plan = work_plan(32000, 16 * MS, 0, 16 * MS, 30);
    start(30, (struct machine){.unit_ns = 250, .pause_ns = 200 * US});
    CHECK_NEAR(work_warm_up(&thread, &plan), 250, 1);
    CHECK(fake_clock.now_ns < MS);
}

static bool poll_five_times(void *context)
{
    (void)context;
    CHECK(machine.done == 100 * ++machine.polls);
    fake_clock.now_ns += 10 * US;
    return machine.polls == 5;
}

static void polls_come_on_time_and_are_not_compute(void)
{
    struct work_plan plan = work_plan(2000, 100 * US, 0, MS, 0);
    struct work_poll poll = {poll_five_times, NULL, 0};
    struct work_times times = {0};
    plan.poll_units = 100;
    start(1, (struct machine){.unit_ns = 500});
    work_run(&thread, &plan, MS, &poll, &times);
    CHECK(machine.polls == 5);
    CHECK_NEAR((double)poll.spent_ns, 5e4, 10);
    CHECK_NEAR((double)fake_clock.now_ns, 1.05e6, 10);
}

static void count_share(void *shares, int index)
{
    CHECK(index == 3 && machine.done == 250 * ++*(int64_t *)shares);
    fake_clock.now_ns += 10 * US;
}

static void each_share_is_told_as_it_ends_and_that_takes_time(void)
{
    struct work_plan plan = work_plan(2000, MS, 0, MS, 0);
    struct work_times times = {0};
    int64_t shares = 0;
    plan.share_done = count_share;
    plan.context = &shares;
    work_limit_first_part(&plan, 500);
    start(1, (struct machine){.unit_ns = 500});
    work_run(&thread, &plan, MS, NULL, &times);
    CHECK(shares == WORK_SHARES);
    CHECK_NEAR((double)times.first_part_ns, 1.08e6, 50);
}

int main(void)
{
    RUN(alone_it_does_the_work_and_overlapped_it_keeps_the_deadline);
    RUN(time_that_is_taken_from_it_is_counted);
    RUN(no_first_part_outlasts_the_slowest_threads_work);
    RUN(time_in_the_post_shortens_the_first_part);
    RUN(a_device_gets_one_launch_and_then_idles_to_the_deadline);
    RUN(a_slow_clock_is_read_seldom);
    RUN(a_warm_up_is_short_and_sees_past_a_cold_start);
    RUN(polls_come_on_time_and_are_not_compute);
    RUN(each_share_is_told_as_it_ends_and_that_takes_time);
    return check_done();
}
