/* From places in the code to functions, files and lines. */
#ifndef NBC_PROFILE_SYMBOLS_H
#define NBC_PROFILE_SYMBOLS_H

#include "profile/sites.h"

/* Adds the table's sites to the profile. It asks addr2line, if that is on PATH, and else has only
 * the names that a module exports. Call it after MPI_Finalize: some networks allow no child process
 * before. */
void symbols_add_sites(const struct site_table *table, struct profile *profile);

#endif
