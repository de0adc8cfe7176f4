/* One series as a function of message size: what a user is told, and where it changes. */
#ifndef NBC_ANALYSIS_PROFILE_H
#define NBC_ANALYSIS_PROFILE_H

#include "analysis/results.h"

/* For each size, ascending, the cell that lies nearest the diagonal. Release with free(cells.at).
 */
struct profile {
    LIST(const struct result *) cells;
};

struct profile profile_of(const struct results *results, int64_t series);

/* Two sizes, with no result between them, across which overlap starts or stops. */
struct edge {
    const struct result *below, *above;
};

/* Finds the next edge down from the one given; start with a zeroed edge. */
bool profile_next_edge(const struct profile *profile, struct edge *edge);

#endif
