/* Ranks variants by total time, and picks one for each cell (doc/decisions.md). */
#ifndef NBC_ANALYSIS_ADVICE_H
#define NBC_ANALYSIS_ADVICE_H

#include "analysis/results.h"
#include "data/advice_file.h"

enum decision { DECISION_CHANGE, DECISION_KEEP, DECISION_UNCLEAR, DECISION_CONTENDED };

/* One way to do one cell's communication and compute. */
struct variant_result {
    const char *collective;
    int64_t step; /* numbers the cells */
    int64_t bytes;
    double comp_us;
    const struct variant *variant;
    bool blocking; /* the blocking call, under the variant's settings */
    const char *name, *action, *flags, *variables;
    int64_t launches, contended;
    struct estimate total_us;
    struct estimate gain_percent; /* time saved against the plain blocking call */
    int64_t place;                /* 1 is the fastest */
    int64_t chosen;
    enum decision decision; /* of the whole cell */
    const char *decision_name;
};

/* Cell by cell, fastest first; contended rows come last. */
struct advice {
    LIST(struct variant_result) rows;
    struct pool pool;
};

/* `launches` has the results of each of the advice file's launches; those that failed are empty. */
void advice_build(const struct advice_file *tried, const struct results *launches,
                  struct advice *advice);
void advice_release(struct advice *advice);

#endif
