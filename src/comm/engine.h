/* Carries out the planner's commands on every rank. */
#ifndef NBC_COMM_ENGINE_H
#define NBC_COMM_ENGINE_H

#include "comm/world.h"
#include "compute/team.h"
#include "plan/executor.h"
#include "plan/settings.h"

struct engine;

/* Collective; NULL on all ranks after a failure. `run` has the series on every rank, and on rank 0
 * it receives tallies, readings and syncs. `origin_ns` is rank 0's clock at the run's time 0. */
struct engine *engine_start(const struct world *world, const struct settings *settings,
                            struct team *team, const struct team_plan *plan, struct run *run,
                            int64_t origin_ns, struct error *error);

/* Rank 0 gives commands through this, which still lacks its listener. */
struct executor engine_executor(struct engine *engine);

/* On rank 0, tells the others to quit; on the others, follows commands until then. Frees the
 * engine.
 */
void engine_finish(struct engine *engine);

#endif
