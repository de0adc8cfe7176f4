/* The advice file: which variants bench_nbc_advise tried, and where each launch's raw file is. */
#ifndef NBC_DATA_ADVICE_FILE_H
#define NBC_DATA_ADVICE_FILE_H

#include "data/record.h"

/* Variant 0 is the plain non-blocking call. The rest follow from the simplest up. */
struct variant {
    int64_t index;
    const char *name;
    const char *action;    /* what an application would do */
    const char *flags;     /* of bench_nbc */
    const char *variables; /* NAME=VALUE words */
    int64_t blocking;      /* the blocking call is ranked too under these settings */
};

/* Keys: "baseline", which is "blocking" or "plain"; and "unknown-variable" or "foreign-variable",
 * with a name that the library should know and does not, or that is not one of its kind. */
struct remark {
    const char *key, *value;
};

/* Stands last in the format: each launch is saved as it ends. */
struct launch {
    int64_t variant, pass;
    const char *file;    /* in the advice file's folder */
    const char *failure; /* "" when it ran */
    const char *state;   /* "ended" */
    const char *stage;   /* STAGE_..., or "" in a file of version 1 */
};

/* All variants are screened, and those that lead are then confirmed in fresh launches. */
#define STAGE_SCREEN "screen"
#define STAGE_CONFIRM "confirm"

/* With --program, these two have a profile for their file: the first run, and those that are timed.
 */
#define STAGE_PROFILE "profile"
#define STAGE_PROGRAM "program"

struct advice_file {
    LIST(struct variant) variants;
    LIST(struct remark) remarks;
    LIST(struct launch) launches;
    struct pool pool;
};

enum { ADVICE_VARIANTS_MAX = 512, ADVICE_PASSES_MAX = 128 };

extern const struct record_format advice_file_format;

bool advice_file_read(const char *path, struct advice_file *tried, struct error *error);

/* Whether a launch is of the user's program, and not of bench_nbc. */
bool advice_file_is_program(const struct launch *launch);

/* "" when there is none. */
const char *advice_file_remark(const struct advice_file *tried, const char *key);

void advice_file_release(struct advice_file *tried);

#endif
