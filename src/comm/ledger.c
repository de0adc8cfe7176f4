#include "comm/ledger.h"

#include "node/counters.h"

#include <stdlib.h>

struct tally *ledger_tally(struct ledger *ledger, int64_t cell)
{
    while (ledger->tallies.count <= cell)
        LIST_ADD(ledger->tallies);
    return &ledger->tallies.at[cell];
}

/* Gathers one record from each member of `comm` to the end of rank 0's list. */
static void gather(const struct ledger *ledger, MPI_Comm comm, const void *own, size_t size,
                   struct list *list)
{
    int members;
    MPI_Comm_size(comm, &members);
    size_t first = (size_t)list->count;
    for (int i = 0; ledger->world->rank == 0 && i < members; i++)
        list_add(list, size);
    MPI_Gather(own, (int)size, MPI_BYTE,
               ledger->world->rank == 0 ? (char *)list->at + first * size : NULL, (int)size,
               MPI_BYTE, 0, comm);
}

void ledger_gather_tallies(struct ledger *ledger)
{
    LIST_EACH (tally, ledger->tallies) {
        if (tally->visits == 0)
            continue;
        tally->cell = tally - ledger->tallies.at;
        tally->rank = ledger->world->rank;
        gather(ledger, ledger->world->control, tally, sizeof *tally,
               (struct list *)&ledger->run->tallies);
        *tally = (struct tally){0};
    }
}

void ledger_gather_readings(struct ledger *ledger, int64_t series, int64_t time_ns)
{
    const struct world *world = ledger->world;
    struct reading reading = {.series = series, .time_ns = time_ns, .first = !ledger->has_read};
    int64_t own = counters_switches(), switches = 0;
    ledger->has_read = true;
    MPI_Reduce(&own, &switches, 1, MPI_INT64_T, MPI_SUM, 0, world->node);
    if (world->node_rank != 0)
        return;
    /* Hosts are numbered by their lowest rank, as the heads are. */
    int host;
    MPI_Comm_rank(world->heads, &host);
    reading.host = host;
    counters_read("", ledger->cpu, reading.counter);
    reading.counter[COUNTER_SWITCHES] = switches;
    gather(ledger, world->heads, &reading, sizeof reading, (struct list *)&ledger->run->readings);
}

void ledger_release(struct ledger *ledger)
{
    free(ledger->tallies.at);
}
