/* One launch of bench_nbc for bench_nbc_advise: its command, and what became of it. */
#ifndef NBC_ADVISE_LAUNCH_H
#define NBC_ADVISE_LAUNCH_H

#include "advise/variants.h"
#include "data/settings.h"

struct launch_plan {
    char **launcher;
    const char *program;        /* bench_nbc's path */
    const struct words *passed; /* the user's options for bench_nbc */
    struct settings settings;   /* as those options set them */
    const char *folder;         /* for the raw files and logs */
    const char *pilot;          /* the raw file that later launches replay, or NULL */
    int64_t measure_ns;         /* bench_nbc's time limit */
    bool has_cells;             /* the options will name each cell */
    const char *last_words;     /* of the last launch */
    struct pool pool;
};

/* The command for a launch that writes FOLDER/NAME_raw.dat. Release with free(list.at). */
struct words launch_command(struct launch_plan *plan, const struct variant_options *extra,
                            const char *name, int64_t pass);

/* The launcher's words, the variables, and the program. Not yet ended by NULL. */
struct words launch_start(const struct launch_plan *plan, const char *const *variables,
                          const char *program);

/* For a run of the user's program. Either may be NULL. */
struct launch_extras {
    FILE *input;
    const char *const *check; /* a command that reads the run's output, and must succeed */
};

/* Runs a command and releases it, with its output in FOLDER/NAME.log. Returns process_run's status;
 * unless that is 0, `failure` says what went wrong. */
int launch_run(struct launch_plan *plan, struct words command, struct launch_extras extras,
               const char *name, int64_t limit_ns, const char **failure);

/* Has bench_nbc check the options, without a launcher, and tell what its library can do. */
bool launch_ask_library(struct launch_plan *plan, struct variants *variants, struct error *error);

#endif
