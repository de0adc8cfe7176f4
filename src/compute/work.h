/* One thread's compute in a sample (doc/method.md, "A visit").
 *
 * It has a first part, while the transfer can be running, and a rest. The first part is a fixed
 * amount of work, so time that the transfer takes from it shows. In an overlapped sample the rest
 * runs to a deadline, so that all ranks reach the wait together. */
#ifndef NBC_COMPUTE_WORK_H
#define NBC_COMPUTE_WORK_H

#include "compute/kernel.h"

/* A partitioned transfer hears of the work in this many shares. */
enum { WORK_SHARES = 8 };

struct work_plan {
    int64_t units; /* the cell's work for one thread */
    double unit_ns;
    int64_t first_part_ns; /* a thread's first part is the work that it does in this time */
    int64_t warm_up_ns;    /* at most */
    int64_t piece_ns;      /* between two readings of the clock in the rest */
    int64_t piece_min_ns;  /* the same, anywhere */
    int64_t poll_units;    /* between two polls */
    void (*share_done)(void *context,
                       int thread); /* NULL, or called after each share of the first part */
    void *context;
};

/* From the cell's expected times of transfer, post and compute, and the clock's cost. */
struct work_plan work_plan(int64_t units, int64_t comm_ns, int64_t call_ns, int64_t comp_ns,
                           int64_t read_ns);

/* Makes all the work the first part, for a transfer that can be running at any time. */
void work_make_one_part(struct work_plan *plan);

/* Keeps the first part within the time that the slowest thread of all needs for the whole work. */
void work_limit_first_part(struct work_plan *plan, double slowest_unit_ns);

struct work_thread {
    const struct kernel *kernel;
    void *state;
    double unit_ns; /* from a warm-up; the same for samples that are set against each other */
    int index;
};

/* Each call of work_run adds to these. */
struct work_times {
    int64_t elapsed_ns; /* without the polls */
    int64_t first_part_ns;
    int64_t pauses_ns;    /* the long ones, in the rest */
    int64_t full_work_ns; /* the elapsed time, had it done exactly the plan's units */
};

struct work_poll {
    bool (*test)(void *context); /* true once there is no more need */
    void *context;
    int64_t spent_ns;
};

/* Computes for a moment, and returns how long a unit took. */
double work_warm_up(const struct work_thread *thread, const struct work_plan *plan);

/* Does the first part, and goes on until it has computed for `length_ns`, or with a length of 0,
 * until the plan's units are done. `poll` may be NULL. Timed code. */
void work_run(const struct work_thread *thread, const struct work_plan *plan, int64_t length_ns,
              struct work_poll *poll, struct work_times *times);

#endif
