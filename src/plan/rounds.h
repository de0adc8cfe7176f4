/* Samples a series' cells in shuffled rounds. */
#ifndef NBC_PLAN_ROUNDS_H
#define NBC_PLAN_ROUNDS_H

#include "plan/series_state.h"

/* Takes rounds until no cell is worth another visit. */
void rounds_sample(struct series_state *state);

/* The same, but only while some diagonal cell is among those that are visited for a verdict, and
 * after `until_ns` only for its first visits. */
void rounds_resolve_diagonal(struct series_state *state, int64_t until_ns);

/* Visits the newest cell alone until it has a verdict. False when it did not get one. */
bool rounds_resolve_newest(struct series_state *state);

/* Says what the time limit cost, and gathers what the ranks still hold. */
void rounds_finish(struct series_state *state);

#endif
