/* The operation and the cell of bench_nbc that stand for a site. */
#ifndef NBC_ANALYSIS_PROFILE_SITE_CELLS_H
#define NBC_ANALYSIS_PROFILE_SITE_CELLS_H

#include "analysis/profile/site_result.h"

/* Sets each row's operation. */
void site_cells_choose(struct site_results *results, int64_t ranks);

/* Both are at least 1. */
int64_t site_cells_bytes(const struct site_result *site);
int64_t site_cells_compute_ns(const struct site_result *site);

/* How far apart a site and a cell are, as a factor of size or of compute; infinite for another
 * operation. */
double site_cells_distance(const struct site_result *site, const char *operation, int64_t bytes,
                           double compute_us);

#endif
