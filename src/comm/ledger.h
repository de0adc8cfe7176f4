/* What each rank and node keeps about itself, gathered to rank 0 between rounds. */
#ifndef NBC_COMM_LEDGER_H
#define NBC_COMM_LEDGER_H

#include "comm/world_mpi.h"

struct ledger {
    const struct world *world;
    struct run *run;
    int cpu;                    /* whose frequency stands for the node's */
    LIST(struct tally) tallies; /* by cell, since they were last gathered */
    bool has_read;
};

struct tally *ledger_tally(struct ledger *ledger, int64_t cell);

/* Collective. Both add to the run on rank 0. */
void ledger_gather_tallies(struct ledger *ledger);
void ledger_gather_readings(struct ledger *ledger, int64_t series, int64_t time_ns);

void ledger_release(struct ledger *ledger);

#endif
