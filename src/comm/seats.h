/* Gives every rank its cores, and tells rank 0 where they all are. */
#ifndef NBC_COMM_SEATS_H
#define NBC_COMM_SEATS_H

#include "comm/world.h"
#include "compute/team.h"
#include "plan/settings.h"

/* Collective. Fills `placement` and a plan that points to it. On rank 0, also the run's hosts,
 * ranks and placement warnings. */
bool seats_take(const struct world *world, const struct topology *topology,
                const struct settings *settings, struct placement *placement,
                struct team_plan *plan, struct run *run, struct error *error);

#endif
