/* Bisects between two sizes whose overlap differs, to name the size where it changes. */
#ifndef NBC_PLAN_THRESHOLD_SEARCH_H
#define NBC_PLAN_THRESHOLD_SEARCH_H

#include "plan/series_state.h"

/* Does nothing unless the diagonal has new verdicts. True when it has added cells. */
bool threshold_search(struct series_state *state);

#endif
