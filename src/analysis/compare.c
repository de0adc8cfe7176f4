#include "analysis/compare.h"

#include <math.h>

/* A map has dozens of cells. Stretching 95% intervals by this keeps the chance that any one of
 * them moves by luck near 5% (z = 3.2 in place of 1.96). */
#define MANY_CELLS 1.65

/* One launch cannot show how launches differ. This is the spread that the project holds a
 * diagonal cell to, and so the least change that it reports. */
#define LAUNCH_SPREAD 0.15

/* Sizes, or speeds, within this factor count as alike. */
#define ALIKE 1.5

static double size_ratio(const struct pair *pair)
{
    return fmax(1, (double)pair->after.cell.bytes) / fmax(1, (double)pair->before.cell.bytes);
}

static const char *obstacle(const struct pair *pair, bool same_ranks)
{
    const struct result *a = &pair->before, *b = &pair->after;
    if (!a->launches || !b->launches)
        return a->launches ? "only the old run has them" : "only the new run has them";
    if (!same_ranks)
        return "the runs have different numbers of ranks";
    if (!parameters_same_series(&a->series, &b->series, true))
        return "the kernel, or what is sent, differs";
    if (a->verdict == VERDICT_CONTENDED || b->verdict == VERDICT_CONTENDED)
        return "a run was contended";
    return NULL;
}

/* Communication counts as changed only by a wide margin: its speed varies between launches far
 * more than a ratio does. */
static enum change speed_change(const struct pair *pair)
{
    struct estimate a = pair->before.metrics[METRIC_COMM], b = pair->after.metrics[METRIC_COMM];
    if (!pair->after.diagonal || pair->after.cell.bytes != pair->before.cell.bytes)
        return CHANGE_SAME;
    return b.low > ALIKE * a.high   ? CHANGE_SLOWER
           : a.low > ALIKE * b.high ? CHANGE_FASTER
                                    : CHANGE_SAME;
}

static enum change judge(struct pair *pair, bool same_ranks)
{
    if ((pair->reason = obstacle(pair, same_ranks)))
        return CHANGE_UNKNOWN;
    struct estimate a = pair->before.metrics[METRIC_OVERHEAD],
                    b = pair->after.metrics[METRIC_OVERHEAD];
    pair->slowdown = pair->after.metrics[METRIC_COMM].value /
                     pair->before.metrics[METRIC_COMM].value / size_ratio(pair);
    enum change speed = speed_change(pair);
    if (fabs(log(size_ratio(pair))) > log(ALIKE))
        pair->reason =
            "the same time took another message size; use --replay or -m to fix the sizes";
    else if (!verdict_is_result(pair->before.verdict) || !verdict_is_result(pair->after.verdict))
        pair->reason = "a run left them unresolved";
    if (pair->reason)
        return speed == CHANGE_SAME ? CHANGE_UNKNOWN : speed;

    pair->difference = b.value - a.value;
    double within = pair->difference > 0 ? hypot(a.high - a.value, b.value - b.low)
                                         : hypot(a.value - a.low, b.high - b.value);
    pair->noise = hypot(MANY_CELLS * within, LAUNCH_SPREAD);
    if (speed == CHANGE_SLOWER || fabs(pair->difference) <= pair->noise)
        return speed;
    return pair->difference > 0 ? CHANGE_WORSE : CHANGE_BETTER;
}

static struct result absent(const struct result *like)
{
    struct result result = *like;
    result.launches = 0;
    result.verdict_name = "absent";
    for (int metric = 0; metric < METRICS; metric++)
        result.metrics[metric] = (struct estimate){NAN, NAN, NAN};
    return result;
}

static void add_pair(struct comparison *comparison, struct result before, struct result after,
                     bool same_ranks)
{
    static const char *const names[] = {"same", "worse", "slower", "better", "faster", "unknown"};
    struct pair *pair = LIST_ADD(comparison->pairs);
    *pair = (struct pair){
        .before = before, .after = after, .difference = NAN, .noise = NAN, .slowdown = NAN};
    pair->change = judge(pair, same_ranks);
    pair->change_name = names[pair->change];
    if (pair->change != CHANGE_UNKNOWN)
        pair->reason = "";
    comparison->counts[pair->change]++;
}

void compare_results(const struct results *before, const struct results *after, bool same_ranks,
                     struct comparison *comparison)
{
    *comparison = (struct comparison){0};
    LIST_EACH (old, before->cells) {
        const struct result *twin = results_find(after, old);
        if (twin || !old->cell.probe)
            add_pair(comparison, *old, twin ? *twin : absent(old), same_ranks);
    }
    LIST_EACH (new, after->cells)
        if (!new->cell.probe && !results_find(before, new))
            add_pair(comparison, absent(new), *new, same_ranks);
}

int64_t compare_regressions(const struct comparison *comparison)
{
    return comparison->counts[CHANGE_WORSE] + comparison->counts[CHANGE_SLOWER];
}
