/* The runs of a comparison, each with a label that tells it from the others. */
#ifndef NBC_REPORT_LABELLED_RUNS_H
#define NBC_REPORT_LABELLED_RUNS_H

#include "report/run_set.h"

/* What the runs are set out along. */
#define ALONG_NAMES "label|date|ranks"
enum along { ALONG_LABEL, ALONG_DATE, ALONG_RANKS };

enum { LABELLED_RUNS_MAX = 5000 };

struct labelled_run {
    struct run_set set;
    int64_t operand;  /* which name on the command line it came from */
    const char *name; /* its file or folder, without the path and the ending */
    const char *label;
    const char *curve; /* runs with the same one are joined along dates or ranks */
    int64_t unix_ns;
    /* Why it is not set against the others, as in "ranks (1, not 2)"; else "". */
    const char *differs_in;
};

struct labelled_runs {
    LIST(struct labelled_run) runs;
    LIST(const char *) left_out; /* as in struct run_set */
    struct pool pool;
};

enum pooling {
    POOLING_NEVER, /* each launch is a run */
    POOLING_IF_ALIKE,
    POOLING_ALWAYS, /* each name is a run, or is refused */
};

/* `labels` has commas between, and may be NULL. Release the runs even after a failure. */
bool labelled_runs_read(struct labelled_runs *runs, const struct words *names, enum pooling pooling,
                        enum along along, const char *labels, struct error *error);
void labelled_runs_release(struct labelled_runs *runs);

#endif
