#include "report/verdicts.h"

#include "analysis/size_curve.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>

static const char *const outcomes[] = {
    [VERDICT_OVERLAPPED] = "overlaps with compute",
    [VERDICT_PARTIAL] = "overlaps in part",
    [VERDICT_SERIALIZED] = "does not overlap",
    [VERDICT_HARMFUL] = "is slower when overlapped than in turn",
};

static const char *const causes[] = {
    [CAUSE_NONE] = "",
    [CAUSE_CALL] = " The time goes to the posting call: the library does the work there.",
    [CAUSE_WAIT] = " The time goes to the wait: the transfer stalls while the program computes.",
    [CAUSE_COMPUTE] =
        " The time goes to slowed compute: the transfer uses the workers' cores or memory.",
    [CAUSE_POLL] = " The time goes to polling: MPI_Test does the transfer on the compute core.",
};

/* Neighbouring sizes with one verdict. */
struct stretch {
    const struct result *first, *last;
    double overhead[2], speedup[2]; /* least and most */
    int64_t causes[CAUSES];
};

static const char *span(struct pool *pool, const double range[2])
{
    const char *least = text_format(pool, "%.2f", range[0]),
               *most = text_format(pool, "%.2f", range[1]);
    return text_equal(least, most) ? least : text_format(pool, "%s to %s", least, most);
}

static void widen(double range[2], double value, bool first)
{
    range[0] = first ? value : fmin(range[0], value);
    range[1] = first ? value : fmax(range[1], value);
}

static void extend(struct stretch *stretch, const struct result *result)
{
    widen(stretch->overhead, result->metrics[METRIC_OVERHEAD].value, !stretch->first);
    widen(stretch->speedup, result->metrics[METRIC_SPEEDUP].value, !stretch->first);
    stretch->causes[result->cause]++;
    stretch->first = stretch->first ? stretch->first : result;
    stretch->last = result;
}

static void say_stretch(struct findings *findings, const struct stretch *stretch,
                        bool explained[CAUSES])
{
    const struct result *first = stretch->first, *last = stretch->last;
    struct pool *pool = &findings->pool;
    struct label from = units_size((double)first->cell.bytes),
                 to = units_size((double)last->cell.bytes);
    const char *sizes = last->cell.bytes == 0 ? ""
                        : first == last       ? text_format(pool, " at %s", from.text)
                                        : text_format(pool, " from %s to %s", from.text, to.text);
    struct estimate overhead = first->metrics[METRIC_OVERHEAD];
    const char *interval = first == last ? text_format(pool, ", 95%% interval %.2f to %.2f",
                                                       overhead.low, overhead.high)
                                         : "";
    enum cause cause = CAUSE_NONE;
    for (enum cause other = CAUSE_CALL; other < CAUSES; other++)
        if (stretch->causes[other] > stretch->causes[cause])
            cause = other;
    FINDING(findings, "verdict", first->series.index, first->verdict_name,
            "%s %s%s (%s: overhead ratio %s%s; speed-up over blocking %s).%s",
            first->series.collective, outcomes[first->verdict], sizes, first->verdict_name,
            span(pool, stretch->overhead), interval, span(pool, stretch->speedup),
            explained[cause] ? "" : causes[cause]);
    explained[cause] = true;
}

/* Returns whether any size has a result. */
static bool say_stretches(struct findings *findings, const struct size_curve *curve)
{
    struct stretch stretch = {0};
    bool explained[CAUSES] = {0};
    LIST_EACH (at, curve->cells) {
        if (!verdict_is_result((*at)->verdict))
            continue;
        if (stretch.first && stretch.first->verdict != (*at)->verdict) {
            say_stretch(findings, &stretch, explained);
            stretch = (struct stretch){0};
        }
        extend(&stretch, *at);
    }
    if (stretch.first)
        say_stretch(findings, &stretch, explained);
    return stretch.first != NULL;
}

static void say_thresholds(struct findings *findings, const struct size_curve *curve)
{
    for (struct threshold threshold = {0}; size_curve_next_threshold(curve, &threshold);)
        FINDING(findings, "verdict", threshold.below->series.index, "edge",
                "Overlap changes between %s (overhead ratio %.2f) and %s (%.2f).%s",
                units_size((double)threshold.below->cell.bytes).text,
                threshold.below->metrics[METRIC_OVERHEAD].value,
                units_size((double)threshold.above->cell.bytes).text,
                threshold.above->metrics[METRIC_OVERHEAD].value,
                threshold.below->verdict < threshold.above->verdict
                    ? " Look for a protocol switch there, such as an eager limit."
                    : "");
}

static void say_contended(struct findings *findings, const struct result *result)
{
    if (!(result->metrics[METRIC_CORE_SHARE].value < VERDICT_SHARE_MIN))
        FINDING(findings, "verdict", result->series.index, "contended",
                "%s is contended: ranks share cores or devices, so these ratios say nothing about "
                "overlap. Give each rank its own.",
                result->series.collective);
    else
        FINDING(findings, "verdict", result->series.index, "contended",
                "%s is contended: the workers did not have their cores to themselves (core share "
                "%.2f), so these ratios say nothing about overlap. "
                "Give each rank its own cores, leave a core free for an MPI progress thread "
                "(--spare-core), and keep other jobs off the node.",
                result->series.collective, result->metrics[METRIC_CORE_SHARE].value);
}

static void say_impact(struct findings *findings, const struct result *result)
{
    struct estimate impact = result->metrics[METRIC_IMPACT];
    double share = result->metrics[METRIC_CORE_SHARE].value;
    if (isnan(impact.value))
        return;
    const char *meaning =
        share < 1 - VERDICT_IMPACT_SLIGHT
            ? "something, such as an MPI progress thread, takes the workers' "
              "cores even when nothing is sent"
        : fabs(impact.value - 1) <= VERDICT_IMPACT_SLIGHT
            ? "an idle MPI costs the compute little or nothing"
        : isnan(share)
            ? "the device's speed has changed since the calibration, or something else uses it"
            : "the workers had their cores, so the machine's speed has changed "
              "since the calibration";
    FINDING(findings, "verdict", result->series.index, "impact", "MPI impact is %.2f%s%s: %s.",
            impact.value,
            isnan(impact.low) ? ""
                              : text_format(&findings->pool, " (95%% interval %.2f to %.2f)",
                                            impact.low, impact.high),
            isnan(share) ? "" : text_format(&findings->pool, ", with a core share of %.2f", share),
            meaning);
}

/* What can be said of a size without a verdict. */
enum knowledge { KNOWS_STAKE, KNOWS_MOST, KNOWS_LEAST, KNOWS_NOTHING, KNOWLEDGE_KINDS };

static enum knowledge knowledge_of(const struct result *result)
{
    struct estimate overhead = result->metrics[METRIC_OVERHEAD];
    return isfinite(result->at_most_percent)                           ? KNOWS_STAKE
           : overhead.low > 0                                          ? KNOWS_MOST
           : overhead.high < 1 && overhead.value >= -VERDICT_WIDTH_MAX ? KNOWS_LEAST
                                                                       : KNOWS_NOTHING;
}

/* Sizes of which the same kind of thing can be said, with bounds that hold for all of them. */
struct unresolved {
    const char *sizes;
    const struct result *last;
    double low, high, at_most_percent;
};

static const char *what_is_known(struct pool *pool, enum knowledge knowledge,
                                 const struct unresolved *group)
{
    const char *name = group->last->series.collective,
               *at = group->last->cell.bytes ? text_format(pool, " at %s", group->sizes) : "";
    double most = 100 * (1 - group->low), least = 100 * (1 - group->high);
    if (knowledge == KNOWS_STAKE)
        return text_format(pool, "Overlap could save at most %.0f%% of a step with %s%s.",
                           group->at_most_percent, name, at);
    if (knowledge == KNOWS_NOTHING)
        return text_format(pool, "This run cannot tell whether %s overlaps%s.", name, at);
    const char *amount = knowledge == KNOWS_LEAST ? text_format(pool, "at least %.0f%%", least)
                         : most <= 0              ? "nothing"
                         : least > 0 ? text_format(pool, "%.0f%% to %.0f%%", least, most)
                                     : text_format(pool, "at most %.0f%%", most);
    return text_format(pool, "With %s%s, %s is hidden (unresolved: overhead ratio %.2f to %.2f).",
                       name, at, amount, group->low, group->high);
}

static const char *next_step(const struct result *result)
{
    struct systematic_error error = result->systematic[METRIC_OVERHEAD];
    return !result->diagonal
               ? "Communication and compute are far apart in length; try --comp-times match."
           : 2 * error.below >= VERDICT_WIDTH_MAX / 2
               ? "Times this short are near what the clock can tell apart."
               : "A longer --time-limit, or a quieter node, would narrow the intervals.";
}

static void say_unresolved(struct findings *findings, const struct size_curve *curve,
                           bool any_result)
{
    struct unresolved groups[KNOWLEDGE_KINDS];
    for (int kind = 0; kind < KNOWLEDGE_KINDS; kind++)
        groups[kind] = (struct unresolved){"", NULL, NAN, NAN, NAN};
    LIST_EACH (at, curve->cells) {
        const struct result *result = *at;
        if (result->verdict != VERDICT_UNRESOLVED || (result->cell.probe && any_result))
            continue;
        struct unresolved *group = &groups[knowledge_of(result)];
        *group = (struct unresolved){text_join(&findings->pool, group->sizes, ", ",
                                               units_size((double)result->cell.bytes).text),
                                     result, fmin(group->low, result->metrics[METRIC_OVERHEAD].low),
                                     fmax(group->high, result->metrics[METRIC_OVERHEAD].high),
                                     fmax(group->at_most_percent, result->at_most_percent)};
    }
    const char *said = "";
    for (enum knowledge kind = 0; kind < KNOWLEDGE_KINDS; kind++) {
        const struct result *last = groups[kind].last;
        if (!last)
            continue;
        bool repeats = text_equal(said, next_step(last));
        said = next_step(last);
        FINDING(findings, "verdict", last->series.index, "unresolved", "%s%s%s",
                what_is_known(&findings->pool, kind, &groups[kind]), repeats ? "" : " ",
                repeats ? "" : said);
    }
}

void verdicts_add(struct findings *findings, const struct run_set *set, int64_t series)
{
    struct size_curve curve = size_curve_of(&set->results, series);
    if (!curve.cells.at) {
        FINDING(findings, "verdict", series, "none", "Nothing was measured for %s.",
                set->results.series.at[series].collective);
        return;
    }
    if (curve.cells.at[0]->verdict == VERDICT_CONTENDED)
        say_contended(findings, curve.cells.at[0]);
    bool any_result = say_stretches(findings, &curve);
    say_thresholds(findings, &curve);
    say_unresolved(findings, &curve, any_result);
    say_impact(findings, curve.cells.at[0]);
    free(curve.cells.at);
}
