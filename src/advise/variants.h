/* The variants that are worth trying for a library and a placement. */
#ifndef NBC_ADVISE_VARIANTS_H
#define NBC_ADVISE_VARIANTS_H

#include "data/advice_file.h"
#include "data/run.h"

enum { VARIANT_VARIABLES_MAX = 7 };

/* What a launch adds to the command: NULL-ended lists of words. */
struct variant_options {
    const char *flags[6], *variables[VARIANT_VARIABLES_MAX + 1];
};

struct variants {
    /* From the user. A try is NAME=VALUE, or several with spaces between; a sweep is NAME=V1,V2. */
    struct words tries, sweeps, only;

    const char *library;
    bool persistent; /* the library and the other options allow persistent requests */

    struct advice_file tried;
    LIST(struct variant_options) options; /* of each variant in it */
};

/* Lists the variants anew, simplest first. `pilot` is the first launch, or NULL before it. */
bool variants_list(struct variants *variants, const struct run *pilot, struct error *error);

/* Adds one, unless --only leaves it out. `blocking` says that it bears on the blocking call too. */
void variants_add(struct variants *variants, const char *name, const char *action, bool blocking,
                  struct variant_options options);

void variants_release(struct variants *variants);

#endif
