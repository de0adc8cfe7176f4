/* The environment variables that shape a result, without secrets: raw files get mailed around. */
#ifndef NBC_NODE_ENVIRONMENT_H
#define NBC_NODE_ENVIRONMENT_H

#include "data/run.h"

/* Adds "env" facts, in name order, and "job" facts for the batch system. */
void environment_record(struct run *run, char *const *variables);

/* Whether MPI, a transport or OpenMP may read a variable of that name. */
bool environment_is_setting(const char *name);

/* Whether a launcher or a library sets it anew for each job or rank. */
bool environment_is_launchers(const char *name);

/* Whether a setting must stay out of files, which get mailed around. */
bool environment_is_secret(const char *name, const char *value);

#endif
