#include "check.h"
#include "fixture.h"
#include "plan/search.h"

#include <stdlib.h>

struct network {
    double latency_ns, ns_per_byte;
    int64_t switch_bytes, most_bytes;
    double switch_ns; /* added from switch_bytes on; may be negative */
    int64_t largest;
    int calls, slow_call; /* that call takes three times as long */
};

static double true_ns(const struct network *network, int64_t bytes)
{
    return network->latency_ns + network->ns_per_byte * (double)bytes +
           (bytes >= network->switch_bytes ? network->switch_ns : 0);
}

static enum gap_reason measure(void *context, int64_t bytes, double expected_ns, double *ns)
{
    (void)expected_ns;
    struct network *network = context;
    CHECK(bytes > 0 && bytes % 4 == 0);
    network->largest = bytes > network->largest ? bytes : network->largest;
    *ns = true_ns(network, bytes) * (++network->calls == network->slow_call ? 3 : 1);
    return network->most_bytes && bytes > network->most_bytes ? GAP_MEMORY : GAP_NONE;
}

static enum gap_reason find(struct network *network, double target_ns, struct search_point *found)
{
    struct search search = {.element_bytes = 4, .measure = measure, .context = network};
    enum gap_reason end = search_size(&search, target_ns, found);
    free(search.known.at);
    return end;
}

static void one_slow_sample_or_a_switch_does_not_mislead(void)
{
    struct random random = {4};
    int misses = 0;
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
        CHECK(find(&network, target_ns, &found) == GAP_NONE);
        misses += fabs(true_ns(&network, found.bytes) / target_ns - 1) > 0.11;
    }
    /* Only a slow sample that happens to land on the target is believed. */
    CHECK(misses < 3000 / 50);
}

static void unreachable_targets_have_a_reason(void)
{
    struct search_point found;
    CHECK(find(&(struct network){.latency_ns = 3e5, .ns_per_byte = 1}, 125e3, &found) ==
          GAP_LATENCY);
    CHECK(find(&(struct network){.latency_ns = 100}, 125e3, &found) == GAP_FLAT);
    CHECK(find(&(struct network){.latency_ns = 100, .ns_per_byte = 1, .most_bytes = 1000}, 125e3,
               &found) == GAP_MEMORY);
    CHECK(find(
              &(struct network){
                  .latency_ns = 100, .ns_per_byte = 1, .switch_bytes = 4096, .switch_ns = 1e6},
              125e3, &found) == GAP_JUMP);
}

static void a_near_miss_serves_and_at_a_jump_a_wider_one(void)
{
    struct search_point found;
    CHECK(find(&(struct network){.latency_ns = 16e4, .ns_per_byte = 1}, 125e3, &found) ==
              GAP_NONE &&
          found.bytes == 4);
    CHECK(find(&(struct network){.latency_ns = 19e4, .ns_per_byte = 1}, 125e3, &found) ==
          GAP_LATENCY);
    struct network cliff = {
        .latency_ns = 100, .ns_per_byte = 1, .switch_bytes = 80000, .switch_ns = 1e6};
    CHECK(find(&cliff, 125e3, &found) == GAP_NONE && found.bytes > 70000 && found.bytes < 80000);
    CHECK(cliff.calls < 50);
}

static void the_search_is_short_and_climbs_with_care(void)
{
    struct search_point found;
    /* The time hardly grows at first, and a straight line would leap far past the target. */
    struct network network = {
        .latency_ns = 1e4, .ns_per_byte = 0.001, .switch_bytes = 2048, .switch_ns = 1e6};
    find(&network, 1e6, &found);
    CHECK(network.largest <= INT64_C(8) * 2048);
    network = (struct network){
        .latency_ns = 1e4, .ns_per_byte = 1, .switch_bytes = 1000, .switch_ns = 2e4};
    CHECK(find(&network, 1e6, &found) == GAP_NONE && network.calls <= 8);
    /* A fast network is not a flat one, nor is any network at small sizes. */
    CHECK(find(&(struct network){.latency_ns = 1, .ns_per_byte = 0.005}, 1e6, &found) == GAP_NONE);
    CHECK(find(&(struct network){.latency_ns = 100, .switch_bytes = 1 << 22, .switch_ns = 1e6}, 1e6,
               &found) == GAP_NONE);
}

int main(void)
{
    RUN(one_slow_sample_or_a_switch_does_not_mislead);
    RUN(unreachable_targets_have_a_reason);
    RUN(a_near_miss_serves_and_at_a_jump_a_wider_one);
    RUN(the_search_is_short_and_climbs_with_care);
    return check_done();
}
