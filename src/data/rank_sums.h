/* The ranks' sums, which are most of a large run. */
#ifndef NBC_DATA_RANK_SUMS_H
#define NBC_DATA_RANK_SUMS_H

#include "data/run.h"

/* By cell, then by rank, for qsort. */
int rank_sums_order(const void *left, const void *right);

void rank_sums_add(struct rank_sums *sums, const struct rank_sums *more);

/* Adds the newest records to earlier ones of the same cell and rank, so that the memory for a file
 * does not grow with its rounds. */
void rank_sums_condense(struct run *run);

#endif
