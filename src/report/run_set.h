/* The launches that a report is about, with their pooled results. */
#ifndef NBC_REPORT_RUN_SET_H
#define NBC_REPORT_RUN_SET_H

#include "analysis/results.h"

struct run_set {
    LIST(struct run) runs; /* at least one */
    struct results results;
    LIST(const char *) left_out; /* why each of a folder's other files could not be read */
    struct pool pool;
};

/* `name` is a raw file, a folder of them, or several with commas between. Start from a zeroed
 * set, add names, then finish it. Release it even after a failure. */
bool run_set_add(struct run_set *set, const char *name, struct error *error);

/* Refuses launches that did not measure the same thing. */
bool run_set_finish(struct run_set *set, struct error *error);

void run_set_release(struct run_set *set);

/* Launches count from 1. */
static inline int64_t run_set_launch(const struct run_set *set, const struct run *run)
{
    return run - set->runs.at + 1;
}

/* The number that `results` gives to a series of one of the runs. */
int64_t run_set_series(const struct run_set *set, const struct run *run, int64_t series);

#endif
