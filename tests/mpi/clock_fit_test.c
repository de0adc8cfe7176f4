#include "check.h"
#include "fixture.h"
#include "mpi/clock_fit.h"

#include <stdlib.h>

static void the_clock_model_follows_offset_and_drift(void)
{
    struct random random = {5};
    struct clock_fit fit = {0};
    for (int64_t now_ns = 0; now_ns < 60 * SECOND; now_ns += SECOND) {
#define LOCAL(global) (1000 * SECOND + (global) + (global) / 10000)
        struct clock_bounds bounds = clock_fit_no_bounds();
        /* One burst meets a link that is busy in one direction. */
        int64_t at_ns = now_ns, queue_ns = now_ns == 30 * SECOND ? MS : 0;
        for (int i = 0; i < 20; i++) {
            int64_t there_ns = at_ns + queue_ns + 10 * US + random_below(&random, 5 * US),
                    back_ns = there_ns + 10 * US + random_below(&random, 5 * US);
            clock_fit_narrow(&bounds, LOCAL(at_ns), there_ns, LOCAL(back_ns));
            at_ns = back_ns;
        }
        struct clock_model model = clock_fit_add(&fit, bounds);
        int64_t later_ns = now_ns + SECOND;
        if (fit.count >= 2)
            CHECK_NEAR((double)(clock_fit_global_ns(&model, LOCAL(later_ns)) - later_ns), 0, 2000);
        CHECK_NEAR(
            (double)(clock_fit_global_ns(&model, clock_fit_local_ns(&model, later_ns)) - later_ns),
            0, 2);
    }
}

static void noise_in_two_close_bursts_is_no_steep_drift(void)
{
    struct clock_fit fit = {0};
    clock_fit_add(&fit, (struct clock_bounds){0, 0, 10});
    CHECK(clock_fit_add(&fit, (struct clock_bounds){MS, 50 * US, 50 * US + 10}).drift <= 1e-3);
}

static void the_model_follows_a_change_of_drift(void)
{
    struct clock_fit fit = {0};
    struct clock_model model = {0};
    for (int64_t second = 0; second <= 30; second++) {
        int64_t offset_ns = second > 20 ? 100 * US * (second - 20) : 0;
        model =
            clock_fit_add(&fit, (struct clock_bounds){second * SECOND, offset_ns, offset_ns + 10});
    }
    CHECK_NEAR(model.drift, 1e-4, 1e-9);
}

static void check_tree(int size)
{
    int *round_told = NEW(int, size), rounds = 0;
    for (int known = 1; known < size; known *= 2) {
        rounds++;
        for (int rank = 0; rank < size; rank++) {
            int partner = clock_fit_partner(rank, size, known);
            if (partner < 0)
                continue;
            CHECK(partner < size && clock_fit_partner(partner, size, known) == rank);
            if (partner < rank) {
                CHECK(!round_told[rank] &&
                      (partner == 0 || (round_told[partner] && round_told[partner] < rounds)));
                round_told[rank] = rounds;
            }
        }
    }
    for (int rank = 1; rank < size; rank++)
        CHECK(round_told[rank] > 0);
    free(round_told);
}

static void every_rank_learns_the_time_once_from_one_that_knows_it(void)
{
    for (int size = 1; size <= 70; size++)
        check_tree(size);
    check_tree(10000);
}

int main(void)
{
    RUN(the_clock_model_follows_offset_and_drift);
    RUN(noise_in_two_close_bursts_is_no_steep_drift);
    RUN(the_model_follows_a_change_of_drift);
    RUN(every_rank_learns_the_time_once_from_one_that_knows_it);
    return check_done();
}
