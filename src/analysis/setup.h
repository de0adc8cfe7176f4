/* What differs between the set-ups of two launches: settings, software and placement. */
#ifndef NBC_ANALYSIS_SETUP_H
#define NBC_ANALYSIS_SETUP_H

#include "data/run.h"

struct difference {
    const char *group; /* a fact's group, "placement", or "host" for names alone */
    const char *key, *before, *after;
};

struct differences {
    LIST(struct difference) rows;
    struct pool pool;
};

void setup_differences(const struct run *before, const struct run *after,
                       struct differences *differences);
void setup_release(struct differences *differences);

#endif
