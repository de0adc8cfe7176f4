/* A rank's pinned OpenMP threads.
 *
 * They stay in one parallel region and spin between jobs. Left to the OpenMP runtime, they would
 * go to sleep after a pause, and samples would find them in different states. */
#ifndef NBC_COMPUTE_TEAM_H
#define NBC_COMPUTE_TEAM_H

#include "compute/work.h"
#include "node/placement.h"

struct team;

struct team_plan {
    const struct topology *topology;
    const struct placement *placement;
    struct cpu_set
        busy;          /* every worker's CPU on the node, which decides each one's share of cache */
    bool yield;        /* cores are shared: give way while waiting */
    bool leader_polls; /* and does no work: one more thread, on the spare core, runs the device */
    int device;        /* the rank's, or NONE */
};

/* Every thread that may launch work or call MPI does this first. A driver keeps the current device
 * for each thread, and MPI copies device buffers with that of the thread that calls it. */
void team_select_device(const struct team_plan *plan);

/* Runs `lead` on the calling thread, as thread 0 of the team. All calls below are made from it. */
void team_run(const struct team_plan *plan, void (*lead)(struct team *team, void *context),
              void *context);

/* Fails when the threads could not all be started and pinned. Ask this first. */
bool team_ready(const struct team *team, struct error *error);

/* Gives each thread its own state of a kernel, first touched by itself. */
bool team_load(struct team *team, const struct kernel *kernel, struct error *error);

/* Fails when some thread's results are not what its work must give. */
bool team_check(struct team *team, struct error *error);

/* work_warm_up on every thread. With `learn`, each keeps its speed, which decides how much work its
 * first part is. Returns the longest time of a unit that they have kept. */
double team_warm_up(struct team *team, const struct work_plan *plan, bool learn);

/* work_run on every thread; only the leader polls. Timed code. */
void team_compute(struct team *team, const struct work_plan *plan, int64_t length_ns,
                  struct work_poll *poll);

/* The longest of the threads' sums since the last call. */
struct work_times team_take_times(struct team *team);

/* Runs a job on every thread that works, and waits. */
typedef void team_job(int thread, void *kernel_state, void *context);
void team_each(struct team *team, team_job *job, void *context);

/* Over all the spans between a watch and the unwatch after it. */
struct team_usage {
    int64_t lost_ns; /* off the core, for the thread that lost most */
    int64_t watched_ns;
};

void team_watch(struct team *team);
struct team_usage team_unwatch(struct team *team);
void team_forget_usage(struct team *team);

/* Keeps, or drops, the spans since the last such call. */
void team_settle_usage(struct team *team, bool keep);

#endif
