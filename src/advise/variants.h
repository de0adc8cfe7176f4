/* The variants that are worth trying for a library and a placement. */
#ifndef NBC_ADVISE_VARIANTS_H
#define NBC_ADVISE_VARIANTS_H

#include "base/options.h"
#include "data/advice_file.h"

struct capabilities {
    const char *library;
    bool persistent; /* the library and the other options allow persistent requests */
    int64_t threads; /* of a rank */
    const char
        *spare_cpus; /* that the ranks of a node would give up; NULL when some rank has none */
};

/* What a launch adds to the command: NULL-ended lists of words. */
struct variant_options {
    const char *flags[6], *variables[8];
};

/* Adds the variants to the advice file, simplest first, with the options for each. `tries` are the
 * user's own: NAME=VALUE, or several of them with spaces between. */
bool variants_list(const struct capabilities *capabilities, const struct words *tries,
                   struct advice_file *tried,
                   struct variant_options variant_options[ADVICE_VARIANTS_MAX],
                   struct error *error);

#endif
