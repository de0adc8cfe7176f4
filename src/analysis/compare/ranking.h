/* Any number of runs side by side: which has the fastest step in each cell, and where the step
 * changed from one run to the next. */
#ifndef NBC_ANALYSIS_COMPARE_RANKING_H
#define NBC_ANALYSIS_COMPARE_RANKING_H

#include "analysis/compare/step_time.h"

/* One cell of one run. */
struct entry {
    int64_t run;
    const struct results *results;
    const struct result *cell;
    bool comparable;                /* its run measured the same thing as the others */
    const struct result *reference; /* of all the runs' cells at this point of the grid, the middle
                                       one; of two, the first */
    struct estimate step_us;        /* with the size and the compute of that one */
    double over_fastest;
    int64_t place;      /* 1 is the fastest; NONE when contended, not comparable or out of reach */
    bool tied;          /* not clearly slower than the fastest */
    bool on_size_curve; /* this point stands for its size */
    double change_percent; /* a lasting change that begins with this run, or 0 */
};

/* By collective, then by point of the grid, then by run. Release with free(entries.at). */
struct ranking {
    LIST(struct entry) entries;
};

/* Add the runs in their order, then finish. */
void ranking_add(struct ranking *ranking, int64_t run, const struct results *results,
                 bool comparable);
void ranking_finish(struct ranking *ranking);

/* For runs in time order. */
void ranking_find_changes(struct ranking *ranking, double threshold_percent);

/* Runs whose sizes follow the link's speed have other sizes when that changes. By how much a byte
 * takes longer in one run than in an earlier one: the median over their common target times; else
 * NaN. */
double ranking_slowdown(const struct results *before, const struct results *after,
                        const char *collective);

/* The entries of one point of the grid. */
struct grid_point {
    const struct entry *first, *end;
};

struct grid_points {
    LIST(struct grid_point) list;
};

/* Those that stand for a size, by collective and size. Release with free(list.at). */
struct grid_points ranking_grid_points(const struct ranking *ranking);

#endif
