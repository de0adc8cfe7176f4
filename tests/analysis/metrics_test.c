#include "analysis/expectation.h"
#include "analysis/nodes.h"
#include "analysis/ranks.h"
#include "analysis/results.h"
#include "check.h"
#include "fixture.h"

#include <stdlib.h>

static void plain_statistics(void)
{
    double values[] = {4, 1, 3, 2};
    CHECK_NEAR(stats_median(values, 4), 2.5, 0);
    CHECK_NEAR(stats_quantile(values, 4, 1), 4, 0);
    CHECK_NEAR(stats_student(6), 2.447, 0.001);
    CHECK_NEAR(stats_student(30), 2.042, 0.001);
    CHECK_NEAR(stats_mean((double[]){1, 2, 3}, 3).high, 2 + 4.303 / sqrt(3), 1e-9);
    CHECK(isnan(stats_mean(values, 1).low));
}

static void every_ratio_by_hand(void)
{
    struct visit visit = {.sample_ns = {2000, 4000, 5500, 1500},
                          .call_ns = 100,
                          .compute_ns = 4400,
                          .wait_ns = 1000,
                          .in_mpi_ns = 1100};
    struct estimate m[METRICS];
    metrics_estimate(&visit, 1, 3200, m);
    CHECK_NEAR(m[METRIC_OVERHEAD].value, 0.75, 1e-12);
    CHECK_NEAR(m[METRIC_OVERLAPPED].value, 5.5, 1e-12);
    CHECK_NEAR(m[METRIC_COMM_RATIO].value, 0.55, 1e-12);
    CHECK_NEAR(m[METRIC_COMP_RATIO].value, 1.1, 1e-12);
    CHECK_NEAR(m[METRIC_IMPACT].value, 1.25, 1e-12);
    CHECK_NEAR(m[METRIC_SPEEDUP].value, 1, 1e-12);
    CHECK(isnan(m[METRIC_OVERHEAD].low));
    CHECK(verdict_cause(VERDICT_PARTIAL, m) == CAUSE_WAIT);
    m[METRIC_COMPUTE].value = 5.1;
    CHECK(verdict_cause(VERDICT_PARTIAL, m) == CAUSE_COMPUTE);
    m[METRIC_CALL].value = 1.2;
    CHECK(verdict_cause(VERDICT_PARTIAL, m) == CAUSE_CALL);
}

static void a_cell_that_moved_has_its_median_size_and_a_true_impact(void)
{
    struct run run;
    struct results results;
    fixture_start(&run);
    fixture_cell(&run, 4000, 1e6, 1);
    run.cells.at->calibrated_ns = 800000;
    /* After five visits, half the size and half the work take the same time. */
    for (int i = 5; i < 12; i++) {
        run.visits.at[i].bytes = 2000;
        run.visits.at[i].work = 500;
    }
    results_build(&run, 1, &results);
    const struct result *result = results.cells.at;
    CHECK(result->cell.bytes == 2000 && result->bytes_min == 2000 && result->bytes_max == 4000);
    CHECK(result->cell.work == 500);
    CHECK_NEAR(result->figures[FIGURE_BANDWIDTH], 2, 1e-12);
    CHECK_NEAR(result->metrics[METRIC_IMPACT].value, 2.5, 1e-12);
    CHECK(result->metrics[METRIC_IMPACT].low < 1.26);
    results_release(&results);
    run_release(&run);
}

static void verdicts_by_hand(void)
{
    CHECK(verdict_of((struct estimate){0.1, -0.2, 0.24}, false) == VERDICT_OVERLAPPED);
    CHECK(verdict_of((struct estimate){0.3, 0.2, 0.45}, false) == VERDICT_PARTIAL);
    CHECK(verdict_of((struct estimate){1, 0.76, 1.24}, false) == VERDICT_SERIALIZED);
    CHECK(verdict_of((struct estimate){3, 1.3, 9}, false) == VERDICT_HARMFUL);
    CHECK(verdict_of((struct estimate){0.8, 0.6, 1}, false) == VERDICT_UNRESOLVED);
    CHECK(verdict_of((struct estimate){0, NAN, NAN}, false) == VERDICT_UNRESOLVED);
    CHECK(verdict_of((struct estimate){-4, -6, -2}, false) == VERDICT_UNRESOLVED);
    CHECK(verdict_of((struct estimate){0, 0, 0}, true) == VERDICT_CONTENDED);
}

/* Skewed noise, a speed that wanders, and an error that lasts from one round to the next. */
static void intervals_hold_the_truth(void)
{
    enum { TRIALS = 300, ROUNDS = 40 };
    struct random random = {3};
    int held = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct visit visits[ROUNDS];
        double speed = 1, lasting = 0;
        for (int round = 0; round < ROUNDS; round++) {
            speed *= 0.95 + 0.1 * fixture_uniform(&random);
            lasting = 0.5 * lasting + 0.1 * (fixture_uniform(&random) - 0.5);
            double noise[4];
            for (int i = 0; i < 4; i++)
                noise[i] = 1e6 * speed * (1 - 0.05 * log(1 - fixture_uniform(&random)));
            visits[round] = fixture_visit(round, noise[0], noise[1], 0);
            visits[round].sample_ns[SAMPLE_OVERLAPPED] =
                llround(noise[2] + noise[3] + 1e6 * lasting);
        }
        struct estimate overhead = metrics_overhead(visits, ROUNDS);
        held += overhead.low <= 1 && 1 <= overhead.high;
        CHECK(overhead.high - overhead.low < 0.4);
    }
    CHECK(held >= 0.9 * TRIALS);
}

static void a_low_core_share_overrides(void)
{
    struct run run;
    struct results results;
    fixture_start(&run);
    fixture_cell(&run, 8, 1e6, 0);
    /* Most rounds lose nothing: a median would miss this. */
    for (int i = 0; i < 10; i++)
        *LIST_ADD(run.rounds) =
            (struct round){.index = i, .lost_ns = i < 2 ? 900 : 0, .watched_ns = 1000};
    results_build(&run, 1, &results);
    CHECK_NEAR(results.cells.at->metrics[METRIC_CORE_SHARE].value, 0.82, 1e-12);
    CHECK(results.cells.at->verdict == VERDICT_CONTENDED);
    results_release(&results);
    run_release(&run);
}

static void imbalance_is_not_taken_for_overlap(void)
{
    struct run run;
    struct results results;
    fixture_start(&run);
    fixture_cell(&run, 8, 1e6, 0.6);
    /* Some rank spent the whole communication time in MPI. */
    LIST_EACH (visit, run.visits)
        visit->in_mpi_ns = MS;
    results_build(&run, 1, &results);
    CHECK_NEAR(results.cells.at->metrics[METRIC_OVERHEAD].high, 1, 0.001);
    CHECK(results.cells.at->verdict == VERDICT_UNRESOLVED);
    results_release(&results);
    run_release(&run);
}

static void pooling_shows_what_launches_differ_by(void)
{
    struct run runs[3];
    struct results results;
    for (int i = 0; i < 3; i++) {
        fixture_start(&runs[i]);
        fixture_cell(&runs[i], 8, 1e6, 0.9 + 0.1 * i);
    }
    results_build(runs, 3, &results);
    CHECK(results.cells.count == 1 && results.cells.at->samples == 36);
    CHECK_NEAR(results.cells.at->metrics[METRIC_OVERHEAD].value, 1, 1e-9);
    CHECK_NEAR(results.cells.at->metrics[METRIC_OVERHEAD].high, 1 + 0.4303 / sqrt(3), 1e-6);
    results_release(&results);
    for (int i = 0; i < 3; i++)
        run_release(&runs[i]);
}

static void tallies_add_up_and_name_the_slow_rank(void)
{
    struct run run;
    struct rank_results ranks = {0};
    fixture_start(&run);
    fixture_cell(&run, 8, 1e6, 1);
    *LIST_ADD(run.tallies) =
        (struct tally){.rank = 0, .visits = 4, .comm_ns = 4000, .comp_ns = 4000};
    *LIST_ADD(run.tallies) =
        (struct tally){.rank = 1, .visits = 1, .comm_ns = 5000, .comp_ns = 1000, .last = 1};
    *LIST_ADD(run.tallies) =
        (struct tally){.rank = 1, .visits = 3, .comm_ns = 3000, .comp_ns = 3000, .last = 2};
    ranks_by_series(&run, 1, &ranks);
    CHECK(ranks.rows.count == 2);
    CHECK_NEAR(ranks.rows.at[1].comm_relative, 2, 1e-12);
    CHECK_NEAR(ranks.rows.at[1].last_share, 0.75, 1e-12);
    free(ranks.rows.at);
    run_release(&run);
}

static void counters_become_rates_and_troubles(void)
{
    struct run run;
    struct node_results nodes = {0};
    struct trouble troubles[TROUBLE_KINDS];
    fixture_start(&run);
    *LIST_ADD(run.readings) =
        (struct reading){0, 0, 0, 1, {0, 0, 0, 0, 3000000, 0, 0, 0, 0, 0, NONE, 0, 900}};
    *LIST_ADD(run.readings) =
        (struct reading){0, 0, SECOND, 0, {100, 0, 0, 200, 3000000, 0, 0, 0, 0, 0, NONE, 0, 950}};
    *LIST_ADD(run.readings) = (struct reading){
        0, 0, 3 * SECOND, 0, {400, 20, 60, 600, 1500000, 7, 1200, 0, 4000000, 0, NONE, 0, 5}};
    nodes_build(&run, 1, &nodes);
    const struct node_result *row = &nodes.rows.at[1];
    CHECK_NEAR(row->user_percent, 75, 1e-9);
    CHECK_NEAR(row->received_mb_s, 2, 1e-9);
    CHECK(isnan(row->read_mb_s) && isnan(row->power_w));
    nodes_troubles(&run, troubles);
    CHECK_NEAR(troubles[TROUBLE_THROTTLED].worst, 7, 0);
    CHECK_NEAR(troubles[TROUBLE_SLOWED].worst, 50, 1e-9);
    CHECK_NEAR(troubles[TROUBLE_SWITCHES].worst, 200, 1e-9);
    CHECK_NEAR(troubles[TROUBLE_STEAL].worst, 10, 1e-9);
    free(nodes.rows.at);
    run_release(&run);
}

static int64_t expected_ns(const char *model, int64_t cores, int64_t first_cpu, const char *reason)
{
    struct calibration calibration = {0};
    for (int64_t cpu = first_cpu; cpu < first_cpu + cores; cpu++)
        *LIST_ADD(calibration.rates) = (struct rate){"gemm", cpu, 100, 0, 200 + (double)cpu, 0};
    *LIST_ADD(calibration.machines) =
        (struct machine){"login", model, "avx2", cores, 0, "complete"};
    struct run run;
    fixture_start(&run);
    expectation_apply(&run, &calibration, "file", "gemm");
    CHECK_HAS(run.notes.count ? run.notes.at->text : "applies", reason);
    int64_t ns = expectation_ns(&run, 10);
    run_release(&run);
    calibration_release(&calibration);
    return ns;
}

static void a_calibration_applies_only_to_its_like(void)
{
    CHECK(expected_ns("CPU", 2, 0, "applies") == 2010);
    CHECK(expected_ns("other", 2, 0, "made on other") == NONE);
    CHECK(expected_ns("CPU", 2, 1, "no rate for CPU 0") == NONE);
    CHECK(expected_ns("CPU", 64, 0, "has 2 busy") == NONE);
}

int main(void)
{
    RUN(plain_statistics);
    RUN(every_ratio_by_hand);
    RUN(a_cell_that_moved_has_its_median_size_and_a_true_impact);
    RUN(verdicts_by_hand);
    RUN(intervals_hold_the_truth);
    RUN(a_low_core_share_overrides);
    RUN(imbalance_is_not_taken_for_overlap);
    RUN(pooling_shows_what_launches_differ_by);
    RUN(tallies_add_up_and_name_the_slow_rank);
    RUN(counters_become_rates_and_troubles);
    RUN(a_calibration_applies_only_to_its_like);
    return check_done();
}
