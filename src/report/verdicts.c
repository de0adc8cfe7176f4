/* The answer for one series, in plain sentences. */
#include "report/findings.h"

#include "analysis/profile.h"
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
static bool say_stretches(struct findings *findings, const struct profile *profile)
{
    struct stretch stretch = {0};
    bool explained[CAUSES] = {0};
    LIST_EACH (at, profile->cells) {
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

static void say_edges(struct findings *findings, const struct profile *profile)
{
    for (struct edge edge = {0}; profile_next_edge(profile, &edge);)
        FINDING(findings, "verdict", edge.below->series.index, "edge",
                "Overlap changes between %s (overhead ratio %.2f) and %s (%.2f).%s",
                units_size((double)edge.below->cell.bytes).text,
                edge.below->metrics[METRIC_OVERHEAD].value,
                units_size((double)edge.above->cell.bytes).text,
                edge.above->metrics[METRIC_OVERHEAD].value,
                edge.below->verdict < edge.above->verdict
                    ? " Look for a protocol switch there, such as an eager limit."
                    : "");
}

static void say_contended(struct findings *findings, const struct result *result)
{
    FINDING(findings, "verdict", result->series.index, "contended",
            "%s is contended: the workers did not have their cores to themselves (core share "
            "%.2f), so these ratios say nothing about overlap. "
            "Give each rank its own cores, leave a core free for an MPI progress thread "
            "(--spare-core), and keep other jobs off the node.",
            result->series.collective, result->metrics[METRIC_CORE_SHARE].value);
}

static void say_impact(struct findings *findings, const struct results *results, int64_t series)
{
    /* The longest compute is the one least touched by the cost of starting it. */
    const struct result *longest = NULL;
    LIST_EACH (result, results->cells)
        if (result->series.index == series && (!longest || result->cell.work > longest->cell.work))
            longest = result;
    if (!longest)
        return;
    double impact = longest->metrics[METRIC_IMPACT].value,
           share = longest->metrics[METRIC_CORE_SHARE].value;
    if (isnan(impact))
        return;
    const char *meaning = share < 0.95 ? "something, such as an MPI progress thread, takes the "
                                         "workers' cores even when nothing is sent"
                          : fabs(impact - 1) <= 0.1
                              ? "an idle MPI costs the compute little or nothing"
                              : "the workers had their cores, so the machine's speed has changed "
                                "since the calibration";
    FINDING(findings, "verdict", longest->series.index, "impact",
            "MPI impact is %.2f, with a core share of %.2f: %s.", impact, share, meaning);
}

static void say_unresolved(struct findings *findings, const struct profile *profile,
                           bool any_result)
{
    const char *sizes = "";
    const struct result *last = NULL;
    LIST_EACH (at, profile->cells)
        if ((*at)->verdict == VERDICT_UNRESOLVED && !((*at)->cell.probe && any_result)) {
            last = *at;
            sizes =
                text_join(&findings->pool, sizes, ", ", units_size((double)last->cell.bytes).text);
        }
    if (!last)
        return;
    const char *step =
        !last->diagonal
            ? "Communication and compute are far apart in length; try --comp-times match."
        : last->metrics[METRIC_COMM].value < 5
            ? "A few microseconds are near what the clock can tell apart."
            : "A longer --time-limit, or a quieter node, would narrow the intervals.";
    FINDING(findings, "verdict", last->series.index, "unresolved",
            "This run cannot tell whether %s overlaps%s%s. %s", last->series.collective,
            last->cell.bytes ? " at " : "", last->cell.bytes ? sizes : "", step);
}

void findings_add_verdicts(struct findings *findings, const struct study *study, int64_t series)
{
    struct profile profile = profile_of(&study->results, series);
    if (!profile.cells.at) {
        FINDING(findings, "verdict", series, "none", "Nothing was measured for %s.",
                study->results.series.at[series].collective);
        return;
    }
    if (profile.cells.at[0]->verdict == VERDICT_CONTENDED)
        say_contended(findings, profile.cells.at[0]);
    bool any_result = say_stretches(findings, &profile);
    say_edges(findings, &profile);
    say_unresolved(findings, &profile, any_result);
    say_impact(findings, &study->results, series);
    free(profile.cells.at);
}
