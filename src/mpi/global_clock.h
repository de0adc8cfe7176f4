/* One clock for all ranks: rank 0's, counted from the start of the run. */
#ifndef NBC_MPI_GLOBAL_CLOCK_H
#define NBC_MPI_GLOBAL_CLOCK_H

#include "mpi/clock_fit.h"
#include "mpi/world.h"
#include "mpi/world_mpi.h"

#include "base/clock.h"

struct global_clock {
    const struct world *world;
    struct clock_model model;
    struct clock_fit fit;
    bool by_node; /* a node's ranks share one clock */
    int64_t born_ns, due_ns;
    int64_t read_ns; /* the time that a reading takes, on the rank where it takes longest */
};

/* Collective, like global_clock_refresh. `origin_ns` is rank 0's reading at global time 0. */
struct sync global_clock_start(struct global_clock *clock, const struct world *world,
                               int64_t origin_ns);

/* Measures the clocks again; do so once the time that all agree on reaches `due_ns`. */
struct sync global_clock_refresh(struct global_clock *clock);

static inline int64_t global_clock_now_ns(const struct global_clock *clock)
{
    return clock_fit_global_ns(&clock->model, clock_now_ns());
}

#endif
