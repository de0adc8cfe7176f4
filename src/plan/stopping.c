#include "plan/stopping.h"

#include "analysis/results.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>

/* Forecasts from a few rounds are rough: only a cell that is out by this much is given up. */
#define DOUBT 2.0

/* An interval this narrow gives a verdict with room to spare. */
#define SAFE_HALF_WIDTH (VERDICT_WIDTH_MAX / 3)

/* Until about this many rounds, an interval can reach as far as the most extreme sample. */
#define STRAY_ROUNDS 17

/* A cheap cell is visited several times in a round, up to about this long. With one visit each,
 * the long cells would take nearly all the time, and a short, noisy one would stay unresolved. */
#define REPEAT_NS (4 * MS)
#define DOUBTFUL_REPEAT_NS (48 * MS)
#define REPEATS_MAX 8

int64_t stopping_repeats(double visit_ns, bool doubtful)
{
    double share_ns = doubtful ? DOUBTFUL_REPEAT_NS : REPEAT_NS;
    return (int64_t)fmax(1, fmin(REPEATS_MAX, share_ns / visit_ns));
}

bool stopping_is_doubtful(const struct prospect *cell, double precision)
{
    return cell->imbalance <= RESULTS_DIAGONAL &&
           cell->half_width > fmax(precision, SAFE_HALF_WIDTH);
}

struct claim {
    struct prospect *cell;
    double rank, cost_ns;
};

static int by_rank_then_cost(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->cost_ns > b->cost_ns) - (a->cost_ns < b->cost_ns);
}

/* Grants claims in order while they fit. Claims of negative rank are always granted. */
static int64_t grant(struct claim *claims, int64_t count, double budget_ns)
{
    qsort(claims, (size_t)count, sizeof *claims, by_rank_then_cost);
    int64_t granted = 0;
    for (struct claim *claim = claims; claim < claims + count; claim++) {
        claim->cell->wanted = claim->rank < 0 || claim->cost_ns <= budget_ns;
        if (claim->cell->wanted) {
            budget_ns -= fmin(claim->cost_ns, budget_ns / (claim->rank < 0 ? 4 : 1));
            granted++;
        }
    }
    free(claims);
    return granted;
}

/* An interval narrows as the root of the rounds. A cell aims first at a verdict, then at one with
 * room to spare, since the report widens intervals a little, and last at the precision. */
static double cost_to_goal_ns(const struct prospect *cell, double precision)
{
    double resolved = VERDICT_WIDTH_MAX / 2;
    double goal = fmax(precision, cell->half_width > resolved          ? resolved
                                  : cell->half_width > SAFE_HALF_WIDTH ? SAFE_HALF_WIDTH
                                                                       : 0);
    double rounds = (double)cell->rounds * (pow(cell->half_width / goal, 2) - 1);
    /* Narrow on one side alone: a stray sample set the other end, and a few rounds cure that. */
    if (cell->rounds < STRAY_ROUNDS && cell->half_width * (1 - cell->lopsided) <= goal)
        rounds = fmin(rounds, (double)(STRAY_ROUNDS - cell->rounds));
    return cell->round_ns * fmax(1, rounds);
}

int64_t stopping_choose(struct prospect *cells, int64_t count, double precision, double left_ns)
{
    struct claim *claims = NEW(struct claim, count);
    int64_t claimed = 0;
    for (struct prospect *cell = cells; cell < cells + count; cell++) {
        cell->wanted = false;
        bool narrow = cell->half_width <= precision && cell->earlier_half_width <= precision;
        if (cell->rounds < STOPPING_ROUNDS_MIN)
            claims[claimed++] = (struct claim){cell, -2, cell->round_ns};
        else if (!narrow && cell->visits < STOPPING_VISITS_MAX && cell->round_ns < left_ns)
            claims[claimed++] = (struct claim){cell, cell->imbalance <= RESULTS_DIAGONAL ? -1 : 0,
                                               cost_to_goal_ns(cell, precision)};
    }
    return grant(claims, claimed, DOUBT * fmax(left_ns, 0));
}

int64_t stopping_coarsen(struct prospect *cells, int64_t count, double left_ns)
{
    struct claim *claims = NEW(struct claim, count);
    struct prospect *cheapest = cells;
    for (int64_t i = 0; i < count; i++) {
        claims[i] = (struct claim){&cells[i], round(log2(cells[i].imbalance)),
                                   STOPPING_ROUNDS_MIN * cells[i].round_ns};
        cheapest = cells[i].round_ns < cheapest->round_ns ? &cells[i] : cheapest;
    }
    int64_t granted = grant(claims, count, left_ns);
    if (granted > 0 || count == 0)
        return granted;
    cheapest->wanted = cheapest->round_ns <= left_ns;
    return cheapest->wanted;
}
