#include "analysis/advice.h"
#include "analysis/compare.h"
#include "analysis/config_diff.h"
#include "check.h"
#include "fixture.h"

#include <stdlib.h>

static int64_t skew_ns;

/* How one cell compares with a serialized one of 1 ms. */
static enum change change_to(int64_t bytes, double ns, double overhead, const char *kernel)
{
    struct run runs[2];
    struct results results[2];
    struct comparison comparison;
    for (int i = 0; i < 2; i++) {
        fixture_start(&runs[i]);
        fixture_cell(&runs[i], i ? bytes : 1000, i ? ns : 1e6, i ? overhead : 1);
        runs[i].cells.at->comm_target_ns = MS;
        LIST_EACH (visit, runs[i].visits)
            visit->skew_ns = skew_ns;
        runs[i].series.at->kernel = i ? kernel : "gemm";
        results_build(&runs[i], 1, &results[i]);
    }
    compare_results(&results[0], &results[1], true, &comparison);
    CHECK(comparison.pairs.count == 1);
    enum change change = comparison.pairs.at->change;
    free(comparison.pairs.at);
    for (int i = 0; i < 2; i++) {
        results_release(&results[i]);
        run_release(&runs[i]);
    }
    return change;
}

static void only_like_cells_change(void)
{
    CHECK(change_to(1000, 1e6, 1.1, "gemm") == CHANGE_SAME);
    CHECK(change_to(1000, 1e6, 1.3, "gemm") == CHANGE_WORSE);
    CHECK(change_to(1000, 1e6, 0.7, "gemm") == CHANGE_BETTER);
    CHECK(change_to(1000, 3e6, 0.5, "gemm") == CHANGE_SLOWER);
    CHECK(change_to(4000, 1e6, 1.3, "gemm") == CHANGE_UNKNOWN);
    CHECK(change_to(1000, 1e6, 1.3, "triad") == CHANGE_UNKNOWN);
    CHECK(change_to(1200, 1.2e6, 1, "gemm") == CHANGE_SAME);
    /* Intervals of +-0.14 allow a change of 0.25 in one cell, and of 0.36 in one of many. */
    skew_ns = 140 * US;
    CHECK(change_to(1000, 1e6, 1.3, "gemm") == CHANGE_SAME);
}

static void block_and_cyclic_orders_differ(void)
{
    struct run runs[2];
    struct differences differences;
    for (int i = 0; i < 2; i++) {
        fixture_start(&runs[i]);
        *LIST_ADD(runs[i].hosts) = (struct host){1, "other", "CPU", "avx2", 2};
        *LIST_ADD(runs[i].ranks) = (struct rank){2, !i, 1, "0", NONE, "0", NAN};
        runs[i].ranks.at[1].host = i;
    }
    run_add_fact(&runs[1], "env", "UCX_TLS", "tcp");
    run_add_fact(&runs[1], "job", "SLURM_JOB_ID", "7");
    config_diff(&runs[0], &runs[1], &differences);
    CHECK(differences.rows.count == 2);
    CHECK_TEXT(differences.rows.at[0].key, "rank order");
    CHECK_TEXT(differences.rows.at[1].before, "(not set)");
    config_diff_release(&differences);
    run_release(&runs[0]);
    run_release(&runs[1]);
}

enum { REMEDIES = 3, PASSES = 5, LAUNCHES = REMEDIES * PASSES };

/* The name that is chosen, or the decision. Remedy `contended`, if any, lacks its cores. */
static void check_advice(const double overheads[REMEDIES], double scatter, int contended,
                         const char *wanted)
{
    static const char *const names[] = {"plain", "poll", "thread"};
    struct advice_file tried = {0};
    struct run runs[LAUNCHES];
    struct results results[LAUNCHES];
    struct advice advice;
    for (int variant = 0; variant < REMEDIES; variant++)
        *LIST_ADD(tried.variants) = (struct variant){variant, names[variant], "", "", "", 0};
    for (int i = 0; i < LAUNCHES; i++) {
        int variant = i % REMEDIES, pass = i / REMEDIES;
        *LIST_ADD(tried.launches) = (struct launch){variant, pass, "", "", "ended"};
        fixture_start(&runs[i]);
        /* The machine slows down from pass to pass, which must not count. */
        fixture_cell(&runs[i], 8, 1e6 * (1 + 0.2 * pass),
                     overheads[variant] + scatter * (pass - 2));
        if (variant == contended)
            run_add_note(&runs[i], (struct note){NONE, .code = NOTE_SHARED_CORES});
        results_build(&runs[i], 1, &results[i]);
    }
    advice_build(&tried, results, &advice);
    const char *answer = advice.rows.at->decision_name;
    LIST_EACH (row, advice.rows)
        answer = row->chosen ? row->name : answer;
    CHECK_TEXT(answer, wanted);
    advice_release(&advice);
    advice_file_release(&tried);
    for (int i = 0; i < LAUNCHES; i++) {
        results_release(&results[i]);
        run_release(&runs[i]);
    }
}

static void advice_needs_a_clear_and_honest_gain(void)
{
    check_advice((double[]){1, 0.5, 0.1}, 0.01, -1, "thread");
    check_advice((double[]){1, 0.12, 0.1}, 0.01, -1, "poll");
    check_advice((double[]){1, 0.5, 0.1}, 0.01, 2, "poll");
    check_advice((double[]){1, 0.98, 1.3}, 0.01, -1, "blocking");
    check_advice((double[]){1, 0.8, 1}, 0.2, -1, "unclear");
    check_advice((double[]){1, 0.5, 0.1}, 0.01, 0, "contended");
}

int main(void)
{
    RUN(only_like_cells_change);
    RUN(block_and_cyclic_orders_differ);
    RUN(advice_needs_a_clear_and_honest_gain);
    return check_done();
}
