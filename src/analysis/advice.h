/* Ranks remedies by total time, and picks one for each cell (doc/decisions.md). */
#ifndef NBC_ANALYSIS_ADVICE_H
#define NBC_ANALYSIS_ADVICE_H

#include "analysis/results.h"
#include "data/trial.h"

enum decision { DECISION_CHANGE, DECISION_KEEP, DECISION_UNCLEAR, DECISION_CONTENDED };

/* One way to do one cell's communication and compute. */
struct candidate {
    const char *collective;
    int64_t step; /* numbers the cells */
    int64_t bytes;
    double comp_us;
    const struct remedy *remedy;
    bool blocking; /* the blocking call, under the remedy's settings */
    const char *name, *action, *flags, *variables;
    int64_t launches, contended;
    struct estimate total_us;
    struct estimate gain_percent; /* time saved against the plain blocking call */
    int64_t place;                /* 1 is the fastest */
    int64_t chosen;
    enum decision decision; /* of the whole cell */
    const char *decision_name;
};

/* Cell by cell, fastest first; contended candidates come last. */
struct advice {
    LIST(struct candidate) candidates;
    struct pool pool;
};

/* `launches` has the results of each of the trial's launches; those that failed are empty. */
void advice_build(const struct trial *trial, const struct results *launches, struct advice *advice);
void advice_release(struct advice *advice);

#endif
