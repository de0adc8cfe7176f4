/* Screens the variants, confirms those that lead, and saves the advice file as it goes. */
#ifndef NBC_ADVISE_ADVISOR_H
#define NBC_ADVISE_ADVISOR_H

#include "advise/launch.h"
#include "data/output_file.h"

#define BASELINE_NAMES "blocking|plain"
enum baseline { BASELINE_BLOCKING, BASELINE_PLAIN };

/* Before those that lead are confirmed. */
enum { ADVISOR_SCREENING_PASSES = 3 };

struct advisor {
    const char *output, *program, *input, *check;
    int64_t passes, limit_ns, baseline;
    bool dry_run;
    struct variants variants;
    struct launch_plan plan;

    int64_t end_ns;
    int64_t launcher_ns;              /* what a launch takes beyond the program's own time */
    int64_t launch_ns;                /* what the last launches took */
    int64_t pass;                     /* the next */
    bool active[ADVICE_VARIANTS_MAX]; /* to be launched in it */
    struct output_file file;
    struct record_cursor cursor;
};

/* Measures, prints the advice, and writes its variables to NAME_advice.env. */
bool advisor_run(struct advisor *advisor, struct error *error);

/* Its steps, for the advice on a program: */

/* Checks the options, and lists the variants that need no launch to be known. */
bool advisor_prepare(struct advisor *advisor, struct error *error);

/* Opens the advice file's draft, and makes the folder for the launches. */
bool advisor_open(struct advisor *advisor, struct error *error);

/* Launches each variant once, and publishes the advice file. */
bool advisor_measure_cells(struct advisor *advisor, struct error *error);

/* What the files of a variant's launch in this pass are called. */
const char *advisor_launch_name(struct advisor *advisor, int64_t variant);

/* `file` is in the folder. */
void advisor_add_launch(struct advisor *advisor, int64_t variant, const char *stage,
                        const char *file, const char *failure);
bool advisor_save(struct advisor *advisor, struct error *error);

#endif
