/* Version 1 of the profile file, whose sites have two places for a path, and no causes. */
#ifndef NBC_DATA_PROFILE_V1_H
#define NBC_DATA_PROFILE_V1_H

#include "data/profile.h"

/* Fills a zeroed profile, with every cause unknown. */
bool profile_v1_read(const char *path, const char *what_to_do, struct profile *profile,
                     struct error *error);

#endif
