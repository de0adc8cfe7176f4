/* Ranks variants by the time of a step, and picks one for each cell (doc/decisions.md). */
#ifndef NBC_ANALYSIS_ADVICE_H
#define NBC_ANALYSIS_ADVICE_H

#include "analysis/step_time.h"
#include "data/advice_file.h"

enum decision { DECISION_CHANGE, DECISION_KEEP, DECISION_UNCLEAR, DECISION_CONTENDED };

/* One way to do one cell's communication and compute. */
struct variant_result {
    const char *collective;
    int64_t step; /* numbers the cells */
    int64_t bytes;
    double comp_us;
    const struct variant *variant;
    bool blocking;     /* the blocking call, under the variant's settings */
    const char *name;  /* short, as in the names of its files */
    const char *label; /* its settings, for a variant that is nothing else */
    const char *action, *flags, *variables;
    const char *baseline; /* "blocking" or "plain" */
    int64_t launches;     /* that count */
    int64_t contended;    /* all of them were */
    int64_t failed;       /* some launch crashed, hung or delivered wrong data */
    int64_t confirmed;    /* its figures are from launches that had no part in picking it */
    struct estimate total_us;
    struct estimate gain_percent;          /* time saved against the baseline */
    struct estimate plain_gain_percent;    /* and against the plain non-blocking call */
    struct estimate blocking_gain_percent; /* and against the blocking call without settings */
    double most_percent;                   /* of the baseline that is not compute */
    bool in_the_running, leads;            /* for the next launches */
    int64_t place;                         /* 1 is the fastest */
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

/* Whether some cell may have enough communication for a gain that is worth a change. */
bool advice_has_stake(const struct advice *advice);

/* What a variant is shown as. */
const char *advice_label(const struct variant *variant);

#endif
