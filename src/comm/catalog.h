/* The collectives that can be measured, and what MPI allows of each. Needs no MPI_Init. */
#ifndef NBC_COMM_CATALOG_H
#define NBC_COMM_CATALOG_H

#include "plan/settings.h"

/* Adds a series to the run for each collective of the settings, or refuses the combination.
 * From `all`, what MPI forbids is left out with a note. */
bool catalog_select(const struct settings *settings, struct run *run, struct error *error);

/* Prints the names, one a line. */
void catalog_print(FILE *out);

/* The first line of the library's own description, in `pool`. */
const char *catalog_library(struct pool *pool);

bool catalog_has_persistent(void);

#endif
