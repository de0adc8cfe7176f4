#include "analysis/advice.h"

#include <math.h>
#include <stdlib.h>

/* A simpler variant is preferred when it gives up no more than this. */
#define TIE_PERCENT 2.0

/* By this much one launch may fall short of a variant's true gain. The mean of n does by 1 /
 * sqrt(n) of it. */
#define LUCK_PERCENT 8.0

/* One cell as each pass found it under one variant. */
struct passes {
    const struct result *at[ADVICE_PASSES_MAX];
    bool confirming[ADVICE_PASSES_MAX];
    bool failed;
};

/* What the rows of a cell have in common. */
struct context {
    const struct result *like; /* the first launch's cell, whose compute all are given */
    struct passes plain;
    bool from_blocking;
};

static struct passes collect(const struct advice_file *tried, const struct results *launches,
                             int64_t variant, const struct result *cell)
{
    struct passes passes = {0};
    for (int64_t i = 0; i < tried->launches.count; i++) {
        const struct launch *launch = &tried->launches.at[i];
        if (launch->variant != variant || advice_file_is_program(launch))
            continue;
        passes.failed |= variant > 0 && *launch->failure;
        passes.at[launch->pass] = results_find(&launches[i], cell);
        /* Version 1 had one stage only. */
        passes.confirming[launch->pass] = !text_equal(launch->stage, STAGE_SCREEN);
    }
    return passes;
}

static bool is_quiet(const struct result *result)
{
    return result && result->verdict != VERDICT_CONTENDED;
}

/* Each launch is set against the plain one of its own pass, so that slow drift cancels. */
static void measure_in(struct variant_result *row, const struct passes *own,
                       const struct context *context, bool confirming, bool even_contended)
{
    double plain_gains[ADVICE_PASSES_MAX], blocking_gains[ADVICE_PASSES_MAX];
    row->launches = 0;
    for (int pass = 0; pass < ADVICE_PASSES_MAX; pass++) {
        const struct result *cell = own->at[pass], *plain = context->plain.at[pass];
        if (!cell || !plain || (confirming && !own->confirming[pass]) ||
            !(even_contended || (is_quiet(cell) && is_quiet(plain))))
            continue;
        /* Workers that lacked their cores are slower in truth, and not by drift. */
        double us = step_time_us(cell, is_quiet(cell) ? context->like : cell, row->blocking);
        const struct result *like = is_quiet(plain) ? context->like : plain;
        blocking_gains[row->launches] = 100 * (1 - us / step_time_us(plain, like, true));
        plain_gains[row->launches++] = 100 * (1 - us / step_time_us(plain, like, false));
    }
    row->blocking_gain_percent = stats_mean(blocking_gains, row->launches);
    row->plain_gain_percent = stats_mean(plain_gains, row->launches);
    row->gain_percent =
        context->from_blocking ? row->blocking_gain_percent : row->plain_gain_percent;
}

static void measure(struct variant_result *row, const struct passes *own,
                    const struct context *context)
{
    measure_in(row, own, context, true, false);
    row->confirmed = row->launches > 1;
    if (!row->confirmed)
        measure_in(row, own, context, false, false);
    row->contended = row->launches == 0;
    if (row->contended)
        measure_in(row, own, context, false, true);
    row->failed = own->failed;
}

static void add_row(struct advice *advice, struct variant_result row, const struct passes *own,
                    const struct context *context)
{
    const struct variant *variant = row.variant;
    const char *before = !row.blocking ? "" : variant->index ? "blocking+" : "blocking";
    bool only_blocking = row.blocking && variant->index == 0;
    row.name = text_format(&advice->pool, "%s%s", before, only_blocking ? "" : variant->name);
    row.label =
        text_format(&advice->pool, "%s%s", before, only_blocking ? "" : advice_label(variant));
    row.action = row.blocking ? "make the blocking call, then compute" : variant->action;
    row.flags = variant->flags;
    row.variables = variant->variables;
    row.baseline = context->from_blocking ? "blocking" : "plain";
    measure(&row, own, context);
    if (row.launches > 0)
        *LIST_ADD(advice->rows) = row;
}

const char *advice_label(const struct variant *variant)
{
    static const char *const of_settings[] = {"try*", "eager-limit*", "algorithm*", NULL};
    return text_matches(variant->name, of_settings) && *variant->variables ? variant->variables
                                                                           : variant->name;
}

static bool is_sound(const struct variant_result *row)
{
    return !row->contended && !row->failed;
}

/* Where a simpler variant gains already, another must add to that: among many that change nothing,
 * one would be the luckiest. */
static bool adds_to(const struct variant_result *row, const struct variant_result *simpler,
                    struct estimate gain_percent)
{
    return row == simpler || simpler->gain_percent.value <= 0 ||
           (gain_percent.value >= TIE_PERCENT && gain_percent.low > 0);
}

static bool wins(const struct variant_result *row, const struct variant_result *rows)
{
    bool adds = adds_to(row, &rows[1], row->plain_gain_percent) &&
                (!row->blocking || adds_to(row, &rows[0], row->blocking_gain_percent));
    return is_sound(row) && row->confirmed && adds &&
           row->gain_percent.value >= STEP_WORTHWHILE_PERCENT && row->gain_percent.low > 0;
}

static bool promises(const struct variant_result *row, const struct variant_result *rows)
{
    (void)rows;
    return is_sound(row) && row->gain_percent.value >= STEP_WORTHWHILE_PERCENT;
}

/* The simplest of the rows that qualify and are about as good as any. The rows come simplest first:
 * the blocking call, the plain one, and then the others. */
static struct variant_result *pick(struct variant_result *rows, int64_t count,
                                   bool (*qualifies)(const struct variant_result *,
                                                     const struct variant_result *))
{
    double best = 0;
    for (int64_t i = 0; i < count; i++)
        if (qualifies(&rows[i], rows))
            best = fmax(best, rows[i].gain_percent.value);
    for (int64_t i = 0; i < count; i++)
        if (qualifies(&rows[i], rows) && rows[i].gain_percent.value >= best - TIE_PERCENT)
            return &rows[i];
    return NULL;
}

static void mark_contenders(struct variant_result *rows, int64_t count,
                            struct variant_result *leader)
{
    double bar = leader ? leader->gain_percent.value : STEP_WORTHWHILE_PERCENT;
    for (struct variant_result *row = rows; row < rows + count; row++) {
        row->leads = row == leader;
        row->in_the_running =
            is_sound(row) && row->most_percent >= STEP_WORTHWHILE_PERCENT &&
            row->gain_percent.value + LUCK_PERCENT / sqrt((double)row->launches) >= bar;
    }
}

static enum decision decide(struct variant_result *rows, int64_t count, bool others_possible)
{
    struct variant_result *baseline = &rows[!text_equal(rows->baseline, "blocking")];
    if (baseline->contended)
        return DECISION_CONTENDED;
    struct variant_result *winner = pick(rows, count, wins), *leader = pick(rows, count, promises);
    mark_contenders(rows, count, leader);
    if (winner) {
        winner->chosen = true;
        return DECISION_CHANGE;
    }
    /* A lead that only the screening saw is luck, once the leader has failed to repeat it. */
    bool any_confirmed = false, open = others_possible && count == 2;
    for (int64_t i = 0; i < count; i++)
        any_confirmed |= rows[i].confirmed != 0;
    for (int64_t i = 0; i < count; i++)
        open |= promises(&rows[i], NULL) && (rows[i].confirmed || !any_confirmed);
    baseline->chosen = !open || baseline->most_percent < STEP_WORTHWHILE_PERCENT;
    return baseline->chosen ? DECISION_KEEP : DECISION_UNCLEAR;
}

static int by_time(const void *left, const void *right)
{
    const struct variant_result *a = left, *b = right;
    return ORDER(is_sound(b), is_sound(a)) ?: ORDER(b->gain_percent.value, a->gain_percent.value) ?: ORDER(a->variant, b->variant);
}

/* The times follow from the gains, so that the two give one order. */
static void add_times(struct variant_result *rows, int64_t count, const struct context *context)
{
    double times[ADVICE_PASSES_MAX];
    int64_t known = 0;
    for (int pass = 0; pass < ADVICE_PASSES_MAX; pass++)
        if (context->plain.at[pass] && is_quiet(context->plain.at[pass]) != rows->contended)
            times[known++] =
                step_time_us(context->plain.at[pass], context->like, context->from_blocking);
    double us = stats_median(times, known);
    for (struct variant_result *row = rows; row < rows + count; row++) {
        struct estimate gain = row->gain_percent;
        row->total_us = (struct estimate){us * (1 - gain.value / 100), us * (1 - gain.high / 100),
                                          us * (1 - gain.low / 100)};
        row->most_percent = fmax(0, 100 * (1 - row->comp_us / us));
    }
}

static void add_cell(const struct advice_file *tried, const struct results *launches,
                     const struct result *cell, int64_t step, struct advice *advice)
{
    static const char *const names[] = {"change", "keep", "unclear", "contended"};
    struct context context = {cell, collect(tried, launches, 0, cell),
                              !text_equal(advice_file_remark(tried, "baseline"), "plain")};
    for (int pass = 0; pass < ADVICE_PASSES_MAX && !is_quiet(context.like); pass++)
        context.like = context.plain.at[pass] ? context.plain.at[pass] : context.like;
    int64_t first = advice->rows.count;
    bool others_possible = false;
    LIST_EACH (variant, tried->variants) {
        struct passes own = collect(tried, launches, variant->index, cell);
        others_possible |= variant->index > 0 && !own.failed;
        for (int blocking = variant->blocking || variant->index == 0; blocking >= 0; blocking--) {
            struct variant_result row = {.collective = cell->series.collective,
                                         .step = step,
                                         .bytes = cell->cell.bytes,
                                         .comp_us = context.like->metrics[METRIC_COMP].value,
                                         .variant = variant,
                                         .blocking = blocking};
            add_row(advice, row, &own, &context);
        }
    }
    int64_t count = advice->rows.count - first;
    if (count == 0)
        return;
    struct variant_result *rows = advice->rows.at + first;
    add_times(rows, count, &context);
    enum decision decision = decide(rows, count, others_possible);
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

bool advice_has_stake(const struct advice *advice)
{
    LIST_EACH (row, advice->rows)
        if (row->most_percent >= STEP_WORTHWHILE_PERCENT || row->decision == DECISION_CONTENDED)
            return true;
    return false;
}
