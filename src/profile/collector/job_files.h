/* What a node's collector puts on disk, and when it is the one to merge (doc/profile.md). */
#ifndef NBC_PROFILE_COLLECTOR_JOB_FILES_H
#define NBC_PROFILE_COLLECTOR_JOB_FILES_H

#include "data/profile_parts.h"

struct job_files {
    const char *path; /* NAME_profile.dat */
    const char *node; /* unique in the job */
    const char *folder;
    struct pool pool;
};

/* Adds the facts that tie `part` to the job and its folder. The job's first node also writes a
 * profile that names the folder, and moves an earlier one aside. */
void job_files_start(struct job_files *files, const char *path, const char *job, const char *host,
                     struct profile *part);

/* Writes the node's last part. The node that is last merges them all, and removes the folder.
 * Returns what to tell the user, or "" where another node does that. */
const char *job_files_finish(struct job_files *files, const struct profile *part);

#endif
