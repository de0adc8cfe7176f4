/* The launches that a report is about, with their pooled results. */
#ifndef NBC_REPORT_STUDY_H
#define NBC_REPORT_STUDY_H

#include "analysis/results.h"

struct study {
    LIST(struct run) runs; /* at least one */
    struct results results;
};

/* `name` is a raw file, a folder of them, or several with commas between. Start from a zeroed
 * study, add names, then finish it. Release it even after a failure. */
bool study_add(struct study *study, const char *name, struct error *error);

/* Refuses launches that did not measure the same thing. */
bool study_finish(struct study *study, struct error *error);

void study_release(struct study *study);

/* The number that `results` gives to a series of one of the runs. */
int64_t study_series(const struct study *study, const struct run *run, int64_t series);

#endif
