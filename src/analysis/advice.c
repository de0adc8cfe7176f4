#include "analysis/advice.h"

#include <math.h>
#include <stdlib.h>

/* A smaller gain is not worth a change to an application, and is within what launches differ by. */
#define WORTHWHILE_PERCENT 5.0

/* A simpler remedy is preferred when it gives up no more than this. */
#define TIE_PERCENT 2.0

/* One cell as each pass found it under one remedy. */
struct passes {
    const struct result *at[TRIAL_PASSES_MAX];
};

static struct passes collect(const struct trial *trial, const struct results *launches,
                             int64_t remedy, const struct result *cell)
{
    struct passes passes = {0};
    for (int64_t i = 0; i < trial->launches.count; i++) {
        const struct launch *launch = &trial->launches.at[i];
        const struct result *found =
            launch->remedy == remedy ? results_find(&launches[i], cell) : NULL;
        if (found)
            passes.at[launch->pass] = found;
    }
    return passes;
}

/* Each launch is set against the baseline of its own pass, so that slow drift cancels. */
static void measure(struct candidate *candidate, const struct passes *own,
                    const struct passes *baseline)
{
    double totals[TRIAL_PASSES_MAX], gains[TRIAL_PASSES_MAX];
    int64_t paired = 0, contended = 0;
    for (int pass = 0; pass < TRIAL_PASSES_MAX; pass++) {
        if (!own->at[pass])
            continue;
        double total =
            own->at[pass]->metrics[candidate->blocking ? METRIC_SERIAL : METRIC_OVERLAPPED].value;
        totals[candidate->launches++] = total;
        contended += own->at[pass]->verdict == VERDICT_CONTENDED;
        if (baseline->at[pass])
            gains[paired++] = 100 * (1 - total / baseline->at[pass]->metrics[METRIC_SERIAL].value);
    }
    candidate->contended = 2 * contended >= candidate->launches;
    candidate->total_us = stats_mean(totals, candidate->launches);
    candidate->gain_percent = stats_mean(gains, paired);
}

static void add_candidate(struct advice *advice, struct candidate candidate,
                          const struct passes *own, const struct passes *baseline)
{
    const struct remedy *remedy = candidate.remedy;
    candidate.name = !candidate.blocking ? remedy->name
                     : remedy->index     ? text_format(&advice->pool, "blocking+%s", remedy->name)
                                         : "blocking";
    candidate.action = candidate.blocking ? "keep the blocking call" : remedy->action;
    candidate.flags = remedy->flags;
    candidate.variables = remedy->variables;
    measure(&candidate, own, baseline);
    if (candidate.launches > 0)
        *LIST_ADD(advice->candidates) = candidate;
}

static bool wins(const struct candidate *candidate)
{
    return !candidate->contended && candidate->gain_percent.value >= WORTHWHILE_PERCENT &&
           candidate->gain_percent.low > 0;
}

/* The candidates come simplest first, starting with the baseline. */
static enum decision decide(struct candidate *candidates, int64_t count)
{
    if (candidates[0].contended)
        return DECISION_CONTENDED;
    double best = 0;
    bool hopeless = true;
    for (int64_t i = 1; i < count; i++) {
        if (wins(&candidates[i]))
            best = fmax(best, candidates[i].gain_percent.value);
        hopeless &= candidates[i].contended || candidates[i].gain_percent.high < WORTHWHILE_PERCENT;
    }
    for (int64_t i = 1; i < count; i++) {
        candidates[i].chosen =
            wins(&candidates[i]) && candidates[i].gain_percent.value >= best - TIE_PERCENT;
        if (candidates[i].chosen)
            return DECISION_CHANGE;
    }
    candidates[0].chosen = hopeless;
    return hopeless ? DECISION_KEEP : DECISION_UNCLEAR;
}

static int by_time(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->contended != b->contended)
        return a->contended ? 1 : -1;
    return (a->total_us.value > b->total_us.value) - (a->total_us.value < b->total_us.value);
}

static void add_cell(const struct trial *trial, const struct results *launches,
                     const struct result *cell, int64_t step, struct advice *advice)
{
    static const char *const names[] = {"change", "keep", "unclear", "contended"};
    struct passes baseline = collect(trial, launches, 0, cell);
    int64_t first = advice->candidates.count;
    LIST_EACH (remedy, trial->remedies) {
        struct passes own = collect(trial, launches, remedy->index, cell);
        for (int blocking = remedy->blocking || remedy->index == 0; blocking >= 0; blocking--) {
            struct candidate candidate = {.collective = cell->series.collective,
                                          .step = step,
                                          .bytes = cell->cell.bytes,
                                          .comp_us = cell->comp_target_us,
                                          .remedy = remedy,
                                          .blocking = blocking};
            add_candidate(advice, candidate, &own, &baseline);
        }
    }
    struct candidate *candidates = advice->candidates.at + first;
    int64_t count = advice->candidates.count - first;
    if (count == 0)
        return;
    enum decision decision = decide(candidates, count);
    qsort(candidates, (size_t)count, sizeof *candidates, by_time);
    for (int64_t i = 0; i < count; i++) {
        candidates[i].place = i + 1;
        candidates[i].decision = decision;
        candidates[i].decision_name = names[decision];
    }
}

void advice_build(const struct trial *trial, const struct results *launches, struct advice *advice)
{
    *advice = (struct advice){0};
    const struct results *pilot = NULL;
    for (int64_t i = trial->launches.count - 1; i >= 0; i--)
        if (trial->launches.at[i].remedy == 0 && launches[i].cells.count > 0)
            pilot = &launches[i];
    for (int64_t step = 0; pilot && step < pilot->cells.count; step++)
        if (!pilot->cells.at[step].cell.probe)
            add_cell(trial, launches, &pilot->cells.at[step], step, advice);
}

void advice_release(struct advice *advice)
{
    free(advice->candidates.at);
    text_release(&advice->pool);
}
