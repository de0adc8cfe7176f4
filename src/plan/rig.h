/* What the planner needs of a machine. Rank 0 plans; every rank carries out its orders.
 * Tests put a rig of made-up timings in its place. */
#ifndef NBC_PLAN_RIG_H
#define NBC_PLAN_RIG_H

#include "data/run.h"

enum action {
    ACTION_OPEN,  /* begin a series */
    ACTION_WEIGH, /* say whether a size would be refused */
    ACTION_FIT,   /* the same, and make its buffers */
    ACTION_CHECK, /* check a size's payload, and time a persistent request's set-up */
    ACTION_VISIT, /* take samples */
    ACTION_TALLY, /* add each rank's sums to the run */
    ACTION_READ,  /* add each node's counters to the run */
    ACTION_CLOSE, /* end a series, and check the kernel's results */
    ACTION_QUIT,
};

/* All int64_t: it is broadcast as an array. */
struct order {
    int64_t action, series, bytes;
    int64_t cell;              /* NONE for samples that only steer the plan */
    int64_t kinds;             /* as struct visit's order, but may have fewer digits */
    int64_t units, poll_units; /* for each thread */
    int64_t turn;              /* moves a rotating root on */
    int64_t expected_ns;       /* of the longest sample, for the watchdog */
    int64_t tolerance_ns;      /* a start later than this is dropped */
    int64_t retry_until_ns;    /* but not after this time */
};

enum refusal { REFUSAL_NONE, REFUSAL_MEMORY, REFUSAL_COUNT };

struct outcome {
    int64_t element_bytes;       /* OPEN: 0 for a collective without data */
    enum refusal refusal;        /* FIT */
    int64_t moved_bytes;         /* FIT */
    int64_t setup_ns;            /* CHECK */
    struct visit visit;          /* VISIT: its times */
    int64_t lost_ns, watched_ns; /* VISIT of compute alone: since OPEN, as in struct round */
    bool stop;                   /* VISIT: some rank was asked to stop */
};

/* For the progress line. */
struct status {
    int64_t series, round, cells, cells_left;
    int64_t left_ns;
};

struct rig {
    void *machine;
    bool (*execute)(void *machine, const struct order *order, struct outcome *outcome,
                    struct error *error);
    int64_t (*now_ns)(void *machine); /* since the run began */

    void *listener;
    bool (*save)(void *listener, struct error *error); /* the run has a new mark */
    void (*tell)(void *listener, const struct status *status);
};

#endif
