/* Whole runs on a made-up machine, in made-up time. */
#include "analysis/profile.h"
#include "check.h"
#include "fixture.h"
#include "plan/campaign.h"

#include <stdlib.h>

#define UNIT_NS 500

struct fake {
    double latency_ns, ns_per_byte, noise;
    int64_t eager_bytes;    /* below it, overlap is perfect; from it on, there is none */
    int64_t noisy_until_ns; /* compute takes twice as long before this */
    double cold;        /* in a whole visit, bytes cost that part more, and compute a tenth of it */
    int64_t jump_bytes; /* from it on, a transfer takes three times as long */
    int64_t slow_from_ns;   /* from then on, transfers take twice as long, and compute half more */
    int64_t most_bytes;     /* that fit in memory */
    int64_t unsteady_bytes; /* sizes within a factor of 1.3 of it scatter 15 times as much */
    int64_t stray_visits;  /* this many visits from now, an overlapped sample takes twice as long */
    LIST(int64_t) checked; /* sizes */
    int64_t stop_at_ns, now_ns;
    struct random random;
    struct settings settings;
    struct run run;
    struct results results;
};

static double noisy(struct fake *fake, double ns, double noise)
{
    return ns * (1 - noise * log(1 - fixture_uniform(&fake->random)));
}

static double comm_ns(struct fake *fake, int64_t bytes, double cold)
{
    double factor = (1 + cold) * (fake->jump_bytes && bytes >= fake->jump_bytes ? 3 : 1) *
                    (fake->slow_from_ns && fake->now_ns > fake->slow_from_ns ? 2 : 1);
    bool unsteady = fabs(log((double)bytes / (double)fake->unsteady_bytes)) < log(1.3);
    return noisy(fake, fake->latency_ns + factor * fake->ns_per_byte * (double)bytes,
                 fake->noise * (unsteady ? 15 : 1));
}

static double comp_ns(struct fake *fake, int64_t units, double cold)
{
    double factor = (1 + cold / 10) * (fake->now_ns < fake->noisy_until_ns ? 2 : 1) *
                    (fake->slow_from_ns && fake->now_ns > fake->slow_from_ns ? 1.5 : 1);
    return noisy(fake, factor * (double)units * UNIT_NS, fake->noise);
}

static bool execute(void *machine, const struct order *order, struct outcome *outcome,
                    struct error *error)
{
    (void)error;
    struct fake *fake = machine;
    outcome->element_bytes = 4;
    outcome->moved_bytes = order->bytes;
    if (fake->most_bytes && order->bytes > fake->most_bytes) {
        CHECK(order->action == ACTION_FIT || order->action == ACTION_WEIGH);
        outcome->refusal = REFUSAL_MEMORY;
    }
    if (order->action == ACTION_CHECK)
        *LIST_ADD(fake->checked) = order->bytes;
    fake->now_ns += 2 * US;
    double cold = order->kinds > SAMPLE_KINDS ? fake->cold : 0;
    for (int64_t kinds = order->kinds; kinds; kinds /= 10) {
        double comm = comm_ns(fake, order->bytes, cold), comp = comp_ns(fake, order->units, cold);
        double times[] = {comm, comp,
                          order->bytes < fake->eager_bytes ? fmax(comm, comp) : comm + comp, comm};
        fake->now_ns += outcome->visit.sample_ns[kinds % 10 - 1] = llround(times[kinds % 10 - 1]);
        outcome->stop = fake->stop_at_ns && fake->now_ns > fake->stop_at_ns;
    }
    if (order->kinds > SAMPLE_KINDS && --fake->stray_visits == 0)
        outcome->visit.sample_ns[SAMPLE_OVERLAPPED] *= 2;
    return true;
}

static int64_t now_ns(void *machine)
{
    return ((struct fake *)machine)->now_ns;
}

static bool save(void *listener, struct error *error)
{
    (void)listener, (void)error;
    return true;
}

static void tell(void *listener, const struct status *status)
{
    (void)listener;
    CHECK(status->left_ns >= 0);
}

static struct fake *fake_start(double ns_per_byte)
{
    struct fake *fake = NEW(struct fake, 1);
    *fake = (struct fake){.latency_ns = 2e4,
                          .ns_per_byte = ns_per_byte,
                          .noise = 0.02,
                          .settings = settings_defaults()};
    fixture_start(&fake->run);
    return fake;
}

static void fake_run(struct fake *fake, const struct run *replay)
{
    struct error error;
    struct rig rig = {fake, execute, now_ns, NULL, save, tell};
    CHECK(settings_complete(&fake->settings, &error) &&
          campaign_run(&fake->settings, &rig, replay, &fake->run, &error));
    results_release(&fake->results);
    results_build(&fake->run, 1, &fake->results);
    LIST_EACH (visit, fake->run.visits) {
        bool checked = false;
        LIST_EACH (bytes, fake->checked)
            checked |= *bytes == visit->bytes;
        CHECK(checked);
    }
}

static void fake_end(struct fake *fake)
{
    results_release(&fake->results);
    run_release(&fake->run);
    free(fake->checked.at);
    free(fake);
}

static void a_default_run_hits_its_targets_despite_a_noisy_start(void)
{
    struct fake *fake = fake_start(1);
    fake->noisy_until_ns = 25 * MS;
    fake_run(fake, NULL);
    CHECK(run_is_complete(&fake->run) && fake->results.cells.count == 64 &&
          fake->now_ns < 26 * SECOND);
    LIST_EACH (result, fake->results.cells) {
        CHECK_NEAR(result->metrics[METRIC_COMM].value / result->comm_target_us, 1, 0.1);
        CHECK_NEAR(result->metrics[METRIC_COMP].value / result->comp_target_us, 1, 0.05);
        CHECK(!result->diagonal || result->verdict == VERDICT_SERIALIZED);
    }
    fake_end(fake);
}

static void check_targets(const struct fake *fake)
{
    LIST_EACH (result, fake->results.cells) {
        CHECK_NEAR(result->metrics[METRIC_COMM].value / result->comm_target_us, 1, 0.1);
        CHECK_NEAR(result->metrics[METRIC_COMP].value / result->comp_target_us, 1, 0.1);
    }
}

static void steps_hit_their_targets_when_real_samples_are_slower_than_the_search(void)
{
    for (int quick = 0; quick < 2; quick++) {
        struct fake *fake = fake_start(1);
        fake->cold = 1;
        fake->settings.quick = quick;
        fake_run(fake, NULL);
        CHECK(fake->results.cells.count == (quick ? 16 : 64));
        check_targets(fake);
        /* The size that is reported is the one that takes that time. */
        LIST_EACH (result, fake->results.cells)
            CHECK_NEAR((2e4 + 2 * (double)result->cell.bytes) / 1e3 / result->comm_target_us, 1,
                       0.1);
        fake_end(fake);
    }
}

static void steps_follow_a_machine_that_slows_down(void)
{
    struct fake *fake = fake_start(1);
    fake->slow_from_ns = 2 * SECOND;
    fake_run(fake, NULL);
    check_targets(fake);
    LIST_EACH (result, fake->results.cells)
        CHECK(2 * result->bytes_max > 3 * result->bytes_min &&
              (!result->diagonal || result->verdict == VERDICT_SERIALIZED));
    fake_end(fake);
}

static void steps_by_size_and_replays_never_move(void)
{
    struct fake *first = fake_start(1), *replay = fake_start(3), *sized = fake_start(1);
    first->settings.quick = sized->settings.quick = true;
    first->cold = sized->cold = 1;
    fake_run(first, NULL);
    replay->settings.replay = "first";
    replay->slow_from_ns = SECOND;
    fake_run(replay, &first->run);
    LIST_EACH (result, replay->results.cells) {
        const struct result *original = results_find(&first->results, result);
        CHECK(result->bytes_min == original->cell.bytes &&
              result->bytes_max == original->cell.bytes &&
              result->cell.work == original->cell.work);
    }
    sized->settings.sizes = (struct steps){{MIB}, 1};
    fake_run(sized, NULL);
    CHECK(replay->results.cells.count == 16 && sized->run.visits.count > 0);
    LIST_EACH (visit, sized->run.visits)
        CHECK(visit->bytes == MIB && visit->work == sized->run.cells.at[visit->cell].work);
    fake_end(first);
    fake_end(replay);
    fake_end(sized);
}

static void a_size_stays_short_of_a_jump_or_the_memory_budget(void)
{
    struct random random = {9};
    for (int trial = 0; trial < 40; trial++) {
        struct fake *fake = fake_start(1);
        int64_t limit = 780000 + random_below(&random, 200000), beyond = 0;
        *(trial % 2 ? &fake->jump_bytes : &fake->most_bytes) = limit;
        fake->settings.comm_times = (struct steps){{MS}, 1};
        fake->settings.compute = (struct compute_steps){.match = true, .given = true};
        fake->settings.precision = 0.005;
        fake_run(fake, NULL);
        LIST_EACH (visit, fake->run.visits)
            beyond += visit->bytes > limit;
        CHECK(fake->results.cells.count == 1 && fake->results.cells.at->cell.bytes <= limit);
        CHECK(10 * beyond < fake->run.visits.count);
        fake_end(fake);
    }
}

static void a_short_noisy_cell_gets_the_visits_that_resolve_it(void)
{
    struct fake *fake = fake_start(1);
    fake->unsteady_bytes = 800000;
    fake_run(fake, NULL);
    LIST_EACH (result, fake->results.cells)
        if (result->diagonal && result->cell.comm_target_ns == MS)
            CHECK(result->verdict == VERDICT_SERIALIZED && result->samples > 200);
    fake_end(fake);
}

static void one_stray_sample_does_not_make_it_give_up_a_cell(void)
{
    for (int stray = 1; stray <= 8; stray++) {
        struct fake *fake = fake_start(1);
        fake->noise = 0.001;
        fake->stray_visits = stray;
        fake->settings.sizes = (struct steps){{8 * MIB}, 1};
        fake->settings.compute = (struct compute_steps){.times = {{MS}, 1}, .given = true};
        fake_run(fake, NULL);
        CHECK(fake->results.cells.at->verdict == VERDICT_SERIALIZED);
        fake_end(fake);
    }
}

static void adaptive_stopping_keeps_intervals_honest(void)
{
    int64_t held = 0, cells = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct fake *fake = fake_start(1);
        fake->random.state = seed << 32;
        fake->noise = 0.01 * (double)(seed + 1);
        fake_run(fake, NULL);
        LIST_EACH (result, fake->results.cells)
            held += result->metrics[METRIC_OVERHEAD].low <= 1 &&
                    1 <= result->metrics[METRIC_OVERHEAD].high;
        cells += fake->results.cells.count;
        fake_end(fake);
    }
    CHECK(100 * held >= 92 * cells);
}

static void an_eager_limit_is_found(void)
{
    struct fake *fake = fake_start(160);
    fake->eager_bytes = 65000;
    fake_run(fake, NULL);
    struct profile profile = profile_of(&fake->results, 0);
    struct edge edge = {0};
    CHECK(profile_next_edge(&profile, &edge) && edge.above->cell.bytes == 65536 &&
          edge.below->cell.bytes >= 61440);
    CHECK(!profile_next_edge(&profile, &edge));
    free(profile.cells.at);
    fake_end(fake);
}

static void a_time_limit_holds_on_any_network(void)
{
    struct random random = {6};
    for (int trial = 0; trial < 40; trial++) {
        struct fake *fake = fake_start(0.1 * pow(1e6, fixture_uniform(&random)));
        fake->latency_ns = 1e3 * pow(3e4, fixture_uniform(&random));
        fake->settings.time_limit_ns = (1 + random_below(&random, 5)) * SECOND;
        if (trial % 2)
            fake->settings.sizes = (struct steps){{4, 4 * KIB, 4 * MIB, 4 * GIB}, 4};
        fake_run(fake, NULL);
        CHECK(fake->now_ns <= fake->settings.time_limit_ns && fake->results.cells.count > 0);
        CHECK(fake->run.gaps.count > 0 || run_has_note(&fake->run, "wider"));
        fake_end(fake);
    }
}

static void a_stopped_run_goes_on_with_the_same_cells(void)
{
    for (int64_t stop_ns = 10 * MS; stop_ns < 4 * SECOND; stop_ns *= 15) {
        struct fake *fake = fake_start(1);
        fake->stop_at_ns = stop_ns;
        fake_run(fake, NULL);
        CHECK(!run_is_complete(&fake->run) && fake->now_ns < stop_ns + 100 * MS);
        fake->stop_at_ns = 0;
        fake_run(fake, NULL);
        CHECK(run_is_complete(&fake->run) && fake->run.cells.count == 64 &&
              fake->run.gaps.count == 0);
        fake_end(fake);
    }
}

static void a_replay_charges_for_fewer_threads(void)
{
    struct fake *first = fake_start(1), *second = fake_start(2);
    first->settings.quick = true;
    first->run.ranks.at[0].threads = first->run.ranks.at[1].threads = 2;
    fake_run(first, NULL);
    second->settings.replay = "first";
    fake_run(second, &first->run);
    CHECK(second->results.cells.count == 16);
    LIST_EACH (result, second->results.cells) {
        CHECK(result->cell.bytes == results_find(&first->results, result)->cell.bytes);
        CHECK_NEAR(result->metrics[METRIC_COMP].value / result->comp_target_us, 2, 0.1);
    }
    fake_end(first);
    fake_end(second);
}

int main(void)
{
    RUN(a_default_run_hits_its_targets_despite_a_noisy_start);
    RUN(steps_hit_their_targets_when_real_samples_are_slower_than_the_search);
    RUN(steps_follow_a_machine_that_slows_down);
    RUN(steps_by_size_and_replays_never_move);
    RUN(a_size_stays_short_of_a_jump_or_the_memory_budget);
    RUN(a_short_noisy_cell_gets_the_visits_that_resolve_it);
    RUN(one_stray_sample_does_not_make_it_give_up_a_cell);
    RUN(adaptive_stopping_keeps_intervals_honest);
    RUN(an_eager_limit_is_found);
    RUN(a_time_limit_holds_on_any_network);
    RUN(a_stopped_run_goes_on_with_the_same_cells);
    RUN(a_replay_charges_for_fewer_threads);
    return check_done();
}
