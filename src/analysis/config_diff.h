/* What differs between the set-ups of two launches: settings, software and placement. */
#ifndef NBC_ANALYSIS_CONFIG_DIFF_H
#define NBC_ANALYSIS_CONFIG_DIFF_H

#include "data/run.h"

struct difference {
    const char *group; /* a fact's group, "placement", or "host" for names alone */
    const char *key, *before, *after;
};

struct differences {
    LIST(struct difference) rows;
    struct pool pool;
};

void config_diff(const struct run *before, const struct run *after,
                 struct differences *differences);
/* Adds those of the facts alone. */
void config_diff_facts(const struct run *before, const struct run *after,
                       struct differences *differences);
void config_diff_release(struct differences *differences);

#endif
