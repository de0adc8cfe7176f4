/* A whole run, as rank 0 conducts it: for each series, lay out the grid, then sample it in rounds.
 */
#ifndef NBC_PLAN_PLANNER_H
#define NBC_PLAN_PLANNER_H

#include "data/settings.h"
#include "plan/command.h"

/* `run` has its series and ranks, and when it is resumed, all that was measured before.
 * `replay` is NULL unless that run's sizes and work are to be used. A stop signal is no failure. */
bool planner_run(const struct settings *settings, const struct executor *executor,
                 const struct run *replay, struct run *run, struct error *error);

#endif
