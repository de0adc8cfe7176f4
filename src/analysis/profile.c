#include "analysis/profile.h"

#include <math.h>
#include <stdlib.h>

/* A smaller step in the overhead ratio is a slope, not an edge. */
#define EDGE_STEP 0.25

static int by_size(const void *left, const void *right)
{
    const struct result *a = *(const struct result *const *)left,
                        *b = *(const struct result *const *)right;
    if (a->cell.bytes != b->cell.bytes)
        return a->cell.bytes < b->cell.bytes ? -1 : 1;
    double x = results_imbalance(a), y = results_imbalance(b);
    return x < y ? -1 : x > y ? 1 : (a > b) - (a < b);
}

struct profile profile_of(const struct results *results, int64_t series)
{
    struct profile profile = {0};
    LIST_EACH (result, results->cells)
        if (result->series.index == series &&
            (result == results->cells.at || !results_same_row(result - 1, result)))
            *LIST_ADD(profile.cells) = results_balanced(results, result);
    if (!profile.cells.at)
        return profile;
    const struct result **cells = profile.cells.at;
    qsort(cells, (size_t)profile.cells.count, sizeof(const struct result *), by_size);
    int64_t kept = 1;
    for (int64_t i = 1; i < profile.cells.count; i++)
        if (cells[i]->cell.bytes != cells[kept - 1]->cell.bytes)
            cells[kept++] = cells[i];
    profile.cells.count = kept;
    return profile;
}

static bool is_edge(const struct result *below, const struct result *above)
{
    struct estimate a = below->metrics[METRIC_OVERHEAD], b = above->metrics[METRIC_OVERHEAD];
    bool hides = below->verdict <= VERDICT_PARTIAL || above->verdict <= VERDICT_PARTIAL;
    return hides && below->verdict != above->verdict && fabs(a.value - b.value) >= EDGE_STEP &&
           (a.high < b.low || b.high < a.low);
}

bool profile_next_edge(const struct profile *profile, struct edge *edge)
{
    const struct result *above = NULL;
    for (int64_t i = profile->cells.count - 1; i >= 0; i--) {
        const struct result *below = profile->cells.at[i];
        bool passed = edge->below && below->cell.bytes > edge->below->cell.bytes;
        if (passed || !below->diagonal || !verdict_is_result(below->verdict))
            continue;
        if (above && is_edge(below, above)) {
            *edge = (struct edge){below, above};
            return true;
        }
        above = below;
    }
    return false;
}
