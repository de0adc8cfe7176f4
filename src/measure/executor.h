/* Carries out the planner's commands on every rank. */
#ifndef NBC_MEASURE_EXECUTOR_H
#define NBC_MEASURE_EXECUTOR_H

#include "compute/team.h"
#include "data/settings.h"
#include "mpi/world.h"
#include "plan/command.h"

struct mpi_executor;

/* Collective; NULL on all ranks after a failure. `run` has the series on every rank, and on rank 0
 * it receives sums, counter samples and syncs. `origin_ns` is rank 0's clock at the run's time 0.
 */
struct mpi_executor *executor_start(const struct world *world, const struct settings *settings,
                                    struct team *team, const struct team_plan *plan,
                                    struct run *run, int64_t origin_ns, struct error *error);

/* Rank 0 gives commands through this, which still lacks its listener. */
struct executor executor_interface(struct mpi_executor *executor);

bool executor_met_wrong_data(const struct mpi_executor *executor);

/* On rank 0, tells the others to quit; on the others, follows commands until then. Frees the
 * executor.
 */
void executor_finish(struct mpi_executor *executor);

#endif
