/* Launches each variant in turn, saves the advice file as it goes, and prints the advice. */
#ifndef NBC_ADVISE_ADVISOR_H
#define NBC_ADVISE_ADVISOR_H

#include "advise/launch.h"
#include "data/output_file.h"

struct advisor {
    const char *output;
    struct words tries;
    int64_t passes, limit_ns;
    bool dry_run;

    int64_t end_ns;
    int64_t launcher_ns; /* what a launch takes beyond the program's own time */
    int64_t startup_ns;  /* the part of that time before it can measure */
    struct capabilities capabilities;
    struct launch_plan plan;
    struct variant_options variant_options[ADVICE_VARIANTS_MAX];
    struct advice_file tried;
    struct output_file file;
    struct record_cursor cursor;
};

bool advisor_run(struct advisor *advisor, struct error *error);

#endif
