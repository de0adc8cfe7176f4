/* What each rank and node keeps about itself, gathered to rank 0 between rounds. */
#ifndef NBC_MEASURE_RANK_STATS_H
#define NBC_MEASURE_RANK_STATS_H

#include "mpi/world.h"
#include "mpi/world_mpi.h"

struct rank_stats {
    const struct world *world;
    struct run *run;
    int cpu;                          /* whose frequency stands for the node's */
    LIST(struct rank_sums) rank_sums; /* by cell, since they were last gathered */
    bool has_read;
};

struct rank_sums *rank_stats_of_cell(struct rank_stats *rank_stats, int64_t cell);

/* Collective. Both add to the run on rank 0. */
void rank_stats_gather_sums(struct rank_stats *rank_stats);
void rank_stats_gather_counters(struct rank_stats *rank_stats, int64_t series, int64_t time_ns);

void rank_stats_release(struct rank_stats *rank_stats);

#endif
