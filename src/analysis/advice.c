#include "analysis/advice.h"

#include <math.h>
#include <stdlib.h>

/* A smaller gain is not worth a change to an application, and is within what launches differ by. */
#define WORTHWHILE_PERCENT 5.0

/* A simpler variant is preferred when it gives up no more than this. */
#define TIE_PERCENT 2.0

/* One cell as each pass found it under one variant. */
struct passes {
    const struct result *at[ADVICE_PASSES_MAX];
};

static struct passes collect(const struct advice_file *tried, const struct results *launches,
                             int64_t variant, const struct result *cell)
{
    struct passes passes = {0};
    for (int64_t i = 0; i < tried->launches.count; i++) {
        const struct launch *launch = &tried->launches.at[i];
        const struct result *found =
            launch->variant == variant ? results_find(&launches[i], cell) : NULL;
        if (found)
            passes.at[launch->pass] = found;
    }
    return passes;
}

/* Each launch is set against the baseline of its own pass, so that slow drift cancels. */
static void measure(struct variant_result *row, const struct passes *own,
                    const struct passes *baseline)
{
    double totals[ADVICE_PASSES_MAX], gains[ADVICE_PASSES_MAX];
    int64_t paired = 0, contended = 0;
    for (int pass = 0; pass < ADVICE_PASSES_MAX; pass++) {
        if (!own->at[pass])
            continue;
        double total =
            own->at[pass]->metrics[row->blocking ? METRIC_SERIAL : METRIC_OVERLAPPED].value;
        totals[row->launches++] = total;
        contended += own->at[pass]->verdict == VERDICT_CONTENDED;
        if (baseline->at[pass])
            gains[paired++] = 100 * (1 - total / baseline->at[pass]->metrics[METRIC_SERIAL].value);
    }
    row->contended = 2 * contended >= row->launches;
    row->total_us = stats_mean(totals, row->launches);
    row->gain_percent = stats_mean(gains, paired);
}

static void add_row(struct advice *advice, struct variant_result row, const struct passes *own,
                    const struct passes *baseline)
{
    const struct variant *variant = row.variant;
    row.name = !row.blocking    ? variant->name
               : variant->index ? text_format(&advice->pool, "blocking+%s", variant->name)
                                : "blocking";
    row.action = row.blocking ? "keep the blocking call" : variant->action;
    row.flags = variant->flags;
    row.variables = variant->variables;
    measure(&row, own, baseline);
    if (row.launches > 0)
        *LIST_ADD(advice->rows) = row;
}

static bool wins(const struct variant_result *row)
{
    return !row->contended && row->gain_percent.value >= WORTHWHILE_PERCENT &&
           row->gain_percent.low > 0;
}

/* The rows come simplest first, starting with the baseline. */
static enum decision decide(struct variant_result *rows, int64_t count)
{
    if (rows[0].contended)
        return DECISION_CONTENDED;
    double best = 0;
    bool hopeless = true;
    for (int64_t i = 1; i < count; i++) {
        if (wins(&rows[i]))
            best = fmax(best, rows[i].gain_percent.value);
        hopeless &= rows[i].contended || rows[i].gain_percent.high < WORTHWHILE_PERCENT;
    }
    for (int64_t i = 1; i < count; i++) {
        rows[i].chosen = wins(&rows[i]) && rows[i].gain_percent.value >= best - TIE_PERCENT;
        if (rows[i].chosen)
            return DECISION_CHANGE;
    }
    rows[0].chosen = hopeless;
    return hopeless ? DECISION_KEEP : DECISION_UNCLEAR;
}

static int by_time(const void *left, const void *right)
{
    const struct variant_result *a = left, *b = right;
    if (a->contended != b->contended)
        return a->contended ? 1 : -1;
    return ORDER(a->total_us.value, b->total_us.value);
}

static void add_cell(const struct advice_file *tried, const struct results *launches,
                     const struct result *cell, int64_t step, struct advice *advice)
{
    static const char *const names[] = {"change", "keep", "unclear", "contended"};
    struct passes baseline = collect(tried, launches, 0, cell);
    int64_t first = advice->rows.count;
    LIST_EACH (variant, tried->variants) {
        struct passes own = collect(tried, launches, variant->index, cell);
        for (int blocking = variant->blocking || variant->index == 0; blocking >= 0; blocking--) {
            struct variant_result row = {.collective = cell->series.collective,
                                         .step = step,
                                         .bytes = cell->cell.bytes,
                                         .comp_us = cell->comp_target_us,
                                         .variant = variant,
                                         .blocking = blocking};
            add_row(advice, row, &own, &baseline);
        }
    }
    struct variant_result *rows = advice->rows.at + first;
    int64_t count = advice->rows.count - first;
    if (count == 0)
        return;
    enum decision decision = decide(rows, count);
    qsort(rows, (size_t)count, sizeof *rows, by_time);
    for (int64_t i = 0; i < count; i++) {
        rows[i].place = i + 1;
        rows[i].decision = decision;
        rows[i].decision_name = names[decision];
    }
}

void advice_build(const struct advice_file *tried, const struct results *launches,
                  struct advice *advice)
{
    *advice = (struct advice){0};
    const struct results *pilot = NULL;
    for (int64_t i = tried->launches.count - 1; i >= 0; i--)
        if (tried->launches.at[i].variant == 0 && launches[i].cells.count > 0)
            pilot = &launches[i];
    for (int64_t step = 0; pilot && step < pilot->cells.count; step++)
        if (!pilot->cells.at[step].cell.probe)
            add_cell(tried, launches, &pilot->cells.at[step], step, advice);
}

void advice_release(struct advice *advice)
{
    free(advice->rows.at);
    text_release(&advice->pool);
}
