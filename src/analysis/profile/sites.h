/* From a profile's sums to the result of each call site. */
#ifndef NBC_ANALYSIS_PROFILE_SITES_H
#define NBC_ANALYSIS_PROFILE_SITES_H

#include "analysis/profile/site_result.h"

/* It may join exchanges in the profile. */
void sites_build(struct profile *profile, struct site_results *results);
void sites_release(struct site_results *results);

#endif
