#include "check.h"
#include "fixture.h"
#include "plan/clockfit.h"
#include "plan/pace.h"
#include "plan/search.h"
#include "plan/stopping.h"

#include <stdlib.h>

struct network {
    double latency_ns, ns_per_byte;
    int64_t switch_bytes, most_bytes;
    double switch_ns;     /* added from switch_bytes on; may be negative */
    int calls, slow_call; /* that call takes three times as long */
};

static double true_ns(const struct network *network, int64_t bytes)
{
    return network->latency_ns + network->ns_per_byte * (double)bytes +
           (bytes >= network->switch_bytes ? network->switch_ns : 0);
}

static enum search_end measure(void *context, int64_t bytes, double expected_ns, double *ns)
{
    (void)expected_ns;
    struct network *network = context;
    CHECK(bytes > 0 && bytes % 4 == 0);
    *ns = true_ns(network, bytes) * (++network->calls == network->slow_call ? 3 : 1);
    return network->most_bytes && bytes > network->most_bytes ? SEARCH_MEMORY : SEARCH_FOUND;
}

static enum search_end find(struct network *network, double target_ns, struct search_point *found)
{
    struct search search = {.element_bytes = 4, .measure = measure, .context = network};
    enum search_end end = search_size(&search, target_ns, found);
    if (end == SEARCH_FOUND)
        end = search_confirm(&search, target_ns, found);
    free(search.known.at);
    return end;
}

static void one_slow_sample_or_a_switch_does_not_mislead(void)
{
    struct random random = {4};
    for (int trial = 0; trial < 3000; trial++) {
        double target_ns = 125e3 * (double)(1 << random_below(&random, 8));
        struct network network = {.latency_ns = 500 + 4e4 * fixture_uniform(&random),
                                  .ns_per_byte = 0.02 * pow(4000, fixture_uniform(&random)),
                                  .switch_bytes = INT64_C(1024) << random_below(&random, 10),
                                  .slow_call = (int)random_below(&random, 14)};
        /* Time either falls at the switch, or rises by less than the search may be off. */
        network.switch_ns =
            trial % 2 ? -0.4 * network.ns_per_byte * (double)network.switch_bytes : 0.1 * target_ns;
        struct search_point found;
        CHECK(find(&network, target_ns, &found) == SEARCH_FOUND);
        CHECK_NEAR(true_ns(&network, found.bytes) / target_ns, 1, 0.1);
    }
}

static void unreachable_targets_have_a_reason(void)
{
    struct search_point found;
    CHECK(find(&(struct network){.latency_ns = 3e5, .ns_per_byte = 1}, 125e3, &found) ==
          SEARCH_LATENCY);
    CHECK(find(&(struct network){.latency_ns = 100}, 125e3, &found) == SEARCH_FLAT);
    CHECK(find(&(struct network){.latency_ns = 100, .ns_per_byte = 1, .most_bytes = 1000}, 125e3,
               &found) == SEARCH_MEMORY);
    CHECK(find(
              &(struct network){
                  .latency_ns = 100, .ns_per_byte = 1, .switch_bytes = 4096, .switch_ns = 1e6},
              125e3, &found) == SEARCH_JUMP);
}

static void the_clock_model_follows_offset_and_drift(void)
{
    struct random random = {5};
    struct clockfit fit = {0};
    for (int64_t now_ns = 0; now_ns < 60 * SECOND; now_ns += SECOND) {
#define LOCAL(global) (1000 * SECOND + (global) + (global) / 10000)
        struct clock_bounds bounds = clockfit_no_bounds();
        /* One burst meets a link that is busy in one direction. */
        int64_t at_ns = now_ns, queue_ns = now_ns == 30 * SECOND ? MS : 0;
        for (int i = 0; i < 20; i++) {
            int64_t there_ns = at_ns + queue_ns + 10 * US + random_below(&random, 5 * US),
                    back_ns = there_ns + 10 * US + random_below(&random, 5 * US);
            clockfit_narrow(&bounds, LOCAL(at_ns), there_ns, LOCAL(back_ns));
            at_ns = back_ns;
        }
        struct clock_model model = clockfit_add(&fit, bounds);
        int64_t later_ns = now_ns + SECOND;
        if (fit.count >= 2)
            CHECK_NEAR((double)(clockfit_global_ns(&model, LOCAL(later_ns)) - later_ns), 0, 2000);
        CHECK_NEAR(
            (double)(clockfit_global_ns(&model, clockfit_local_ns(&model, later_ns)) - later_ns), 0,
            2);
    }
}

static void a_verdict_by_a_hair_is_sampled_on(void)
{
    struct prospect cell = {50, 50, 0.14, 0.14, 1e6, 4, 0, false};
    CHECK(stopping_choose(&cell, 1, 0.05, 50e6) == 1);
    cell.half_width = 0.099;
    CHECK(stopping_choose(&cell, 1, 0.05, 50e6) == 0);
}

static void the_stopping_rule(void)
{
    struct prospect cells[] = {
        {7, 7, 0.001, 0.001, 1e6, 1, 0, false}, /* too few rounds */
        {10, 10, 0.04, 0.06, 1e6, 1, 0, false}, /* narrow at one look only */
        {10, 10, 0.04, 0.04, 1e6, 1, 0, false}, /* done */
        {10, 10, 20, 20, 1e6, 128, 0, false},   /* hopeless */
        {10, 10, 0.3, 0.3, 1e6, 4, 0, false},   /* within reach */
        {10, 10, 20, 20, 1e6, 1, 0, false},     /* hopeless, but on the diagonal */
    };
    CHECK(stopping_choose(cells, 6, 0.05, 1e9) == 4);
    CHECK(!cells[2].wanted && !cells[3].wanted);
    CHECK(stopping_choose(cells, 6, 0.05, 0) == 1 && cells[0].wanted);
    CHECK(stopping_coarsen(cells, 6, 41e6) == 5 && !cells[3].wanted);
    CHECK(stopping_coarsen(cells, 6, 2e6) == 1);
    CHECK(stopping_coarsen(cells, 6, 1e5) == 0);
}

static void faster_ranks_get_more_work(void)
{
    struct pace pace = {0};
    pace_note(&pace, 1000, 500 * US);
    CHECK(pace_units(&pace, 750000, 100) == 100);
    pace_note(&pace, 1000, 9000 * US); /* a hiccup */
    pace_note(&pace, 1, 2 * US);       /* too short to count */
    pace_note(&pace, 2000, 1000 * US);
    CHECK(pace_unit_ps(&pace) == 500000);
    CHECK(pace_units(&pace, 750000, 100) == 150);
    CHECK(pace_units(&pace, 505000, 100) == 100);
    CHECK(pace_units(&pace, 50000000, 100) == 400);
}

int main(void)
{
    RUN(faster_ranks_get_more_work);
    RUN(one_slow_sample_or_a_switch_does_not_mislead);
    RUN(unreachable_targets_have_a_reason);
    RUN(the_clock_model_follows_offset_and_drift);
    RUN(the_stopping_rule);
    RUN(a_verdict_by_a_hair_is_sampled_on);
    return check_done();
}
