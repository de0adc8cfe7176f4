/* Which cells get another visit, and which fit in a time limit at all. */
#ifndef NBC_PLAN_STOPPING_H
#define NBC_PLAN_STOPPING_H

#include "analysis/run/verdict.h"

enum {
    /* Enough to tell what is at stake in a cell, and how much it scatters. */
    STOPPING_VISITS_FIRST = 2,
    /* Bounds the raw file, when visits are short and the precision is out of reach. */
    STOPPING_VISITS_MAX = 4096,
};

/* The most urgent first. A cell needs a bound while it has no verdict, much at stake, and may hide
 * much. */
enum cell_need { NEED_VISITS, NEED_BOUND, NEED_VERDICT, NEED_PRECISION, NEED_NOTHING };

/* How far a cell has come. */
struct cell_precision {
    enum cell_need need;
    int64_t visits;
    double visits_needed;              /* a forecast of how many in all would meet the need */
    double comm_ns, comp_ns, visit_ns; /* expected of the next visit */
    double imbalance;                  /* the longer of its two times over the shorter */
    bool little_at_stake;
    bool wanted; /* the answer */
};

/* Sets the need from the same interval that the report will print. `count` is at least 1. */
void stopping_assess(struct cell_precision *cell, const struct visit *visits, int64_t count,
                     double clock_us, double precision);

/* Wants the cells with the most urgent need that the time allows, and returns how many. The last
 * `verdicts_only_ns` of the time is not spent on precision. */
int64_t stopping_choose(struct cell_precision **cells, int64_t count, double left_ns,
                        double verdicts_only_ns);

/* Wants as many cells as can have an interval, from the diagonal outward. Failing that, the
 * cheapest one, if a single visit fits. */
int64_t stopping_coarsen(struct cell_precision **cells, int64_t count, double left_ns);

#endif
