/* From the files that a job has left to one profile. */
#ifndef NBC_ANALYSIS_PROFILE_LOAD_H
#define NBC_ANALYSIS_PROFILE_LOAD_H

#include "base/options.h"
#include "data/profile_file.h"

/* Merges the parts of these nodes (data/profile_parts.h) into one. Release
 * it even after a failure. */
bool load_nodes(const struct words *nodes, struct profile *profile, struct error *error);

/* A profile with its causes, whether or not the job lived to merge its parts. Several files must be
 * parts of one job, as from nodes with disks of their own. Release it even after a failure. */
bool load_profile(const char *const *paths, int64_t count, struct profile *profile,
                  struct error *error);

#endif
