#include "report/compare/ranking_sentences.h"

#include "analysis/config_diff.h"
#include "base/units.h"
#include "report/phrases.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A tie names no more runs than this. */
#define NAMED_MAX 4

struct context {
    struct findings *findings;
    const struct compared_runs *runs;
};

static const char *label_of(const struct context *context, const struct entry *entry)
{
    return context->runs->runs.at[entry->run].label;
}

/* Who is fastest at one size. */
struct outcome {
    const char *fastest; /* the winner, or those that tie; "" when fewer than two runs have it */
    const char *next;    /* the fastest of the others, or "" */
    int64_t tied;
    double gain_percent; /* over that one */
};

static struct outcome outcome_at(const struct context *context, struct grid_point point)
{
    struct pool *pool = &context->findings->pool;
    struct outcome outcome = {"", "", 0, NAN};
    const struct entry *best = NULL, *next = NULL;
    for (const struct entry *entry = point.first; entry < point.end; entry++) {
        best = entry->place == 1 ? entry : best;
        if (entry->tied && ++outcome.tied <= NAMED_MAX + 1)
            outcome.fastest = text_join(pool, outcome.fastest, " and ",
                                        outcome.tied > NAMED_MAX
                                            ? "more"
                                            : text_format(pool, "'%s'", label_of(context, entry)));
        if (!entry->tied && entry->place != NONE && (!next || entry->place < next->place))
            next = entry;
    }
    if (best && next) {
        outcome.next = label_of(context, next);
        outcome.gain_percent = -faster_change(next->step_us, best->step_us).value;
    } else if (outcome.tied < 2) {
        outcome.fastest = "";
    }
    return outcome;
}

static void say_outcome(const struct context *context, const struct result *first,
                        const struct result *last, struct outcome outcome, struct bounds gains)
{
    struct pool *pool = &context->findings->pool;
    const char *where = phrases_sizes(pool, first->series.collective, first->cell.bytes,
                                      last->cell.bytes),
               *margin = isnan(gains.least)
                             ? ""
                             : text_format(pool, " %s step takes %s less time than with %s.",
                                           outcome.tied > 1 ? "Their" : "Its",
                                           phrases_percents(pool, gains),
                                           *outcome.next ? text_format(pool, "'%s'", outcome.next)
                                                         : "the next best");
    if (outcome.tied > 1)
        FINDING(context->findings, "verdict", NONE, "tie", "%s: a tie between %s.%s", where,
                outcome.fastest, margin);
    else
        FINDING(context->findings, "verdict", NONE, "winner", "%s: %s wins.%s", where,
                outcome.fastest, margin);
}

static void say_winners(const struct context *context, const struct grid_point *point,
                        const struct grid_point *end)
{
    while (point < end) {
        const struct grid_point *first = point;
        struct outcome outcome = outcome_at(context, *point);
        struct bounds gains = {NAN, NAN};
        for (struct outcome now;
             point < end &&
             text_equal((now = outcome_at(context, *point)).fastest, outcome.fastest);
             point++) {
            phrases_widen(&gains, now.gain_percent);
            outcome.next = text_equal(now.next, outcome.next) ? now.next : "";
        }
        if (*outcome.fastest)
            say_outcome(context, first->first->reference, point[-1].first->reference, outcome,
                        gains);
    }
}

/* The first thing that differs from the run before, as a sentence, or "". */
static const char *what_else_changed(const struct context *context, int64_t run)
{
    struct differences differences;
    config_diff(context->runs->runs.at[run - 1].set.runs.at,
                context->runs->runs.at[run].set.runs.at, &differences);
    const char *text = "";
    LIST_EACH (row, differences.rows)
        if (!*text && !text_starts(row->key, "replay") && !text_equal(row->key, "seed"))
            text = text_format(&context->findings->pool, " From then on %s is %s, where it was %s.",
                               row->key, row->after, row->before);
    config_diff_release(&differences);
    return text;
}

/* Returns whether the step changed in that direction with that run. */
static bool say_change(const struct context *context, const struct grid_point *point,
                       const struct grid_point *end, int64_t run, int direction)
{
    const struct result *first = NULL, *last = NULL;
    struct bounds change = {NAN, NAN};
    for (; point < end; point++)
        for (const struct entry *entry = point->first; entry < point->end; entry++)
            if (entry->run == run && direction * entry->change_percent > 0) {
                first = first ? first : entry->reference;
                last = entry->reference;
                phrases_widen(&change, fabs(entry->change_percent));
            }
    struct pool *pool = &context->findings->pool;
    if (first)
        FINDING(context->findings, "verdict", NONE, "change",
                "%s: the step takes %s %s time since '%s'.%s",
                phrases_sizes(pool, first->series.collective, first->cell.bytes, last->cell.bytes),
                phrases_percents(pool, change), direction > 0 ? "more" : "less",
                context->runs->runs.at[run].label, what_else_changed(context, run));
    return first != NULL;
}

/* Sizes that follow the link's speed differ by this factor without any change in it. */
#define SAME_LINK 1.5

static bool share_a_cell(const struct grid_point *point, const struct grid_point *end,
                         int64_t before, int64_t run)
{
    for (; point < end; point++) {
        int found = 0;
        for (const struct entry *entry = point->first; entry < point->end; entry++)
            found += (entry->run == before || entry->run == run) && entry->place != NONE;
        if (found > 1)
            return true;
    }
    return false;
}

/* Whether it has results for the collective that are of the trend's kind, and not contended. */
static bool takes_part(const struct compared_run *run, const char *collective)
{
    LIST_EACH (cell, run->set.results.cells)
        if (text_equal(cell->series.collective, collective) && cell->verdict != VERDICT_CONTENDED)
            return !*run->differs_in;
    return false;
}

static void say_other_sizes(const struct context *context, const char *collective, int64_t before,
                            int64_t run)
{
    const struct compared_run *runs = context->runs->runs.at;
    double factor = ranking_slowdown(&runs[before].set.results, &runs[run].set.results, collective);
    if (factor > SAME_LINK || factor < 1 / SAME_LINK)
        FINDING(context->findings, "verdict", NONE, "change",
                "%s: a transfer is about %.*f times %s since '%s', by the sizes that take the same "
                "time.%s",
                collective, fmax(factor, 1 / factor) < 10, fmax(factor, 1 / factor),
                factor > 1 ? "slower" : "faster", runs[run].label, what_else_changed(context, run));
}

/* A trend holds only as far as each run shares a cell with the one before it. */
static void say_changes(const struct context *context, const struct grid_point *point,
                        const struct grid_point *end)
{
    const struct compared_run *runs = context->runs->runs.at;
    const char *collective = point->first->reference->series.collective, *first_apart = NULL;
    int64_t count = 0, apart = 0, last = NONE;
    bool changed = false;
    for (int64_t run = context->runs->runs.count - 1; run > 0; run--)
        for (int direction = 1; direction >= -1; direction -= 2)
            changed |= say_change(context, point, end, run, direction);
    for (int64_t run = 0; run < context->runs->runs.count; run++) {
        if (!takes_part(&runs[run], collective))
            continue;
        if (count++ && !share_a_cell(point, end, last, run)) {
            say_other_sizes(context, collective, last, run);
            first_apart = apart++ ? first_apart : runs[run].label;
        }
        last = run;
    }
    if (apart)
        FINDING(context->findings, "verdict", NONE, "not-compared",
                "%s: %" PRId64 " of the %" PRId64
                " runs, from '%s' on, could not be set against the one before, for "
                "want of a common size. Give every run the same sizes:  --replay %s",
                collective, apart, count, first_apart,
                text_shell_word(&context->findings->pool, runs->set.runs.at->path));
    else if (!changed && count > 1)
        FINDING(context->findings, "verdict", NONE, "steady",
                "%s: no lasting change over %" PRId64 " runs.", collective, count);
}

/* From the fewest ranks to the most, for each curve. */
static void say_growth(const struct context *context, struct grid_point point)
{
    const struct compared_run *runs = context->runs->runs.at;
    for (const struct entry *from = point.first; from < point.end; from++) {
        const struct entry *first = NULL, *to = NULL;
        bool alone = true;
        for (const struct entry *entry = point.first; entry < point.end; entry++) {
            bool same = text_equal(runs[entry->run].curve, runs[from->run].curve);
            alone &= same;
            first = same && !first && isfinite(entry->step_us.value) ? entry : first;
            to = same && isfinite(entry->step_us.value) ? entry : to;
        }
        if (first != from || !to || to == from)
            continue;
        struct pool *pool = &context->findings->pool;
        const struct result *reference = from->reference;
        FINDING(
            context->findings, "verdict", NONE, "scaling",
            "%s%s: a step with %s of compute takes %s on %" PRId64 " rank%s and %s on %" PRId64
            ".%s",
            phrases_sizes(pool, reference->series.collective, reference->cell.bytes,
                          reference->cell.bytes),
            alone ? "" : text_format(pool, ", '%s'", runs[from->run].curve),
            units_duration(1e3 * reference->metrics[METRIC_COMP].value).text,
            units_duration(1e3 * from->step_us.value).text,
            runs[from->run].set.runs.at->ranks.count,
            text_plural(runs[from->run].set.runs.at->ranks.count),
            units_duration(1e3 * to->step_us.value).text, runs[to->run].set.runs.at->ranks.count,
            from->place == NONE || to->place == NONE ? " A run was contended, so this says little."
                                                     : "");
    }
}

static void say_contended(const struct context *context, const struct ranking *ranking)
{
    bool *contended = NEW(bool, context->runs->runs.count);
    int64_t count = 0;
    const char *labels = "";
    LIST_EACH (entry, ranking->entries)
        if (entry->cell->verdict == VERDICT_CONTENDED && !contended[entry->run]) {
            contended[entry->run] = true;
            if (++count <= NAMED_MAX + 1)
                labels = text_join(&context->findings->pool, labels, "; ",
                                   count > NAMED_MAX ? "and more" : label_of(context, entry));
        }
    if (count)
        FINDING(context->findings, "warning", NONE, "contended",
                "Contended, and so left out of the ranking: %s.", labels);
    free(contended);
}

static void say_differences(const struct context *context)
{
    struct pool *pool = &context->findings->pool;
    const char *list = "";
    int64_t count = 0;
    LIST_EACH (run, context->runs->runs)
        if (*run->differs_in && ++count <= NAMED_MAX + 1)
            list = text_join(pool, list, "; ",
                             count > NAMED_MAX ? "and more"
                                               : text_format(pool, "'%s' differs in %s", run->label,
                                                             run->differs_in));
    if (count)
        FINDING(
            context->findings, "verdict", NONE,
            count + 1 == context->runs->runs.count ? "none" : "not-compared",
            "%s: %s. Measure the same thing in every run, or see how it scales with --by ranks.",
            count + 1 == context->runs->runs.count
                ? "These runs cannot be compared"
                : text_format(pool, "%" PRId64 " run%s cannot be compared with the others", count,
                              text_plural(count)),
            list);
}

void ranking_sentences_add(struct findings *findings, const struct compared_runs *runs,
                           const struct ranking *ranking, enum along along)
{
    struct context context = {findings, runs};
    say_differences(&context);
    struct grid_points points = ranking_grid_points(ranking);
    const struct grid_point *first = points.list.at;
    for (int64_t left = points.list.count; left > 0;) {
        const struct grid_point *end = first;
        for (; left > 0 && text_equal(end->first->reference->series.collective,
                                      first->first->reference->series.collective);
             left--)
            end++;
        if (along == ALONG_RANKS && end - first > 1)
            say_growth(&context, *first);
        if (along == ALONG_RANKS)
            say_growth(&context, end[-1]);
        else
            (along == ALONG_DATE ? say_changes : say_winners)(&context, first, end);
        first = end;
    }
    free(points.list.at);
    say_contended(&context, ranking);
}
