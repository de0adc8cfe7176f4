/* The remedies that are worth trying for a library and a placement. */
#ifndef NBC_PLAN_REMEDIES_H
#define NBC_PLAN_REMEDIES_H

#include "base/options.h"
#include "data/trial.h"

struct circumstances {
    const char *library;
    bool persistent; /* the library and the other options allow persistent requests */
    bool spare;      /* every rank has a core to give up */
};

/* What a launch adds to the command: NULL-ended lists of words. */
struct recipe {
    const char *flags[6], *variables[8];
};

/* Adds the remedies to the trial, simplest first, with a recipe for each. `tries` are the user's
 * own: NAME=VALUE, or several of them with spaces between. */
bool remedies_list(const struct circumstances *circumstances, const struct words *tries,
                   struct trial *trial, struct recipe recipes[TRIAL_REMEDIES_MAX],
                   struct error *error);

#endif
