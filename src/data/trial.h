/* The advice file: which remedies bench_nbc_advise tried, and where each launch's raw file is. */
#ifndef NBC_DATA_TRIAL_H
#define NBC_DATA_TRIAL_H

#include "data/record.h"

/* Remedy 0 is the plain non-blocking call. The rest follow from the simplest up. */
struct remedy {
    int64_t index;
    const char *name;
    const char *action;    /* what an application would do */
    const char *flags;     /* of bench_nbc */
    const char *variables; /* NAME=VALUE words */
    int64_t blocking;      /* the blocking call is a candidate too under these settings */
};

/* Stands last in the format: each launch is saved as it ends. */
struct launch {
    int64_t remedy, pass;
    const char *file;    /* in the advice file's folder */
    const char *failure; /* "" when it ran */
    const char *state;   /* "ended" */
};

struct trial {
    LIST(struct remedy) remedies;
    LIST(struct launch) launches;
    struct pool pool;
};

enum { TRIAL_REMEDIES_MAX = 64, TRIAL_PASSES_MAX = 100 };

extern const struct record_format trial_format;

bool trial_read(const char *path, struct trial *trial, struct error *error);
void trial_release(struct trial *trial);

#endif
