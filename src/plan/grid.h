/* Lays out a series' cells: one size for each row, and one amount of work for each column. */
#ifndef NBC_PLAN_GRID_H
#define NBC_PLAN_GRID_H

#include "plan/series_state.h"

/* Anew, or from the run being resumed or replayed. */
void grid_lay_out(struct series_state *state, const struct run *replay);

/* A cell's work for each thread. */
int64_t grid_units(const struct series_state *state, const struct cell *cell);

/* Adds a diagonal cell off the grid. False when the size cannot be measured. */
bool grid_add_probe(struct series_state *state, int64_t bytes);

#endif
