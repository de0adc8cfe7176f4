#include "node/seating.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define WARN(run, code, ...) run_add_note(run, NONE, code, text_format(&(run)->pool, __VA_ARGS__))

/* Sets `found` to the first seat for which the condition on `seat` holds, or NULL. */
#define FIRST(found, condition) \
    const struct seat *(found) = NULL; \
    for (const struct seat *seat = seats; seat < seats + count && !(found); seat++) \
    (found) = (condition) ? seat : NULL

static const char *kind_names(struct run *run, uint64_t kinds)
{
    const char *names = "";
    for (int kind = 0; kind < 64; kind++)
        if (kinds >> kind & 1)
            names = text_join(&run->pool, names, "+", text_format(&run->pool, "%d", kind));
    return names;
}

static void warn_of_cores(struct run *run, const struct seat *seats, int64_t count,
                          const struct launcher *launcher)
{
    FIRST(shared, seat->shared);
    FIRST(cramped, seat->threads < seat->threads_asked);
    FIRST(idle, seat->node_cores_used < seat->node_cores && !seat->threads_asked);
    FIRST(mixed, seat->kinds != (seats->kinds & -seats->kinds));
    FIRST(loose, !seat->pinned);
    if (shared)
        WARN(run, NOTE_SHARED_CORES,
             "Ranks share cores on %s, so every verdict is contended. Start no more ranks than "
             "there are cores, and give each its own: %s.",
             shared->host, launcher->cores_per_rank);
    if (cramped)
        WARN(run, "fewer-threads",
             "%" PRId64 " threads were asked for, but rank %td has cores for %" PRId64
             " and runs only that many. Give each rank more cores: %s.",
             cramped->threads_asked, cramped - seats, cramped->threads, launcher->cores_per_rank);
    if (idle)
        WARN(run, "idle-cores",
             "%" PRId64 " of the %" PRId64 " cores of %s are idle, which leaves MPI more room than "
             "a full node would. To use them: %s.",
             idle->node_cores - idle->node_cores_used, idle->node_cores, idle->host,
             launcher->cores_per_rank);
    if (mixed)
        WARN(run, "mixed-cores",
             "Threads run on mixed kinds of core (see rank %td on %s), and the slowest kind sets "
             "the pace. Keep to one kind, with a cpuset or with %s.",
             mixed - seats, mixed->host, launcher->cores_per_rank);
    if (loose)
        WARN(run, "not-pinned",
             "hwloc describes another machine than %s, so no thread is pinned. Unset HWLOC_XMLFILE "
             "and HWLOC_SYNTHETIC, or set HWLOC_THISSYSTEM=1.",
             loose->host);
}

static void warn_of_nodes(struct run *run, const struct launcher *launcher)
{
    int64_t *ranks = NEW(int64_t, run->hosts.count), fewest = INT64_MAX, most = 0;
    LIST_EACH (rank, run->ranks)
        ranks[rank->host]++;
    LIST_EACH (host, run->hosts) {
        fewest = MIN(fewest, ranks[host->index]);
        most = MAX(most, ranks[host->index]);
    }
    free(ranks);
    if (fewest != most)
        WARN(run, "uneven-nodes",
             "Ranks are spread unevenly, from %" PRId64 " to %" PRId64
             " on a node, and the fullest node sets the pace. To even them out: %s.",
             fewest, most, launcher->ranks_per_node);
    if (run->ranks.count == 1)
        WARN(run, "one-rank",
             "There is one rank, so nothing is communicated. Start at least two: mpiexec -n 2.");
    else if (run->hosts.count == 1)
        WARN(run, "one-node",
             "All ranks are on one node, so this measures shared memory and not the network. Ask "
             "for several nodes, and spread the ranks with %s.",
             launcher->ranks_per_node);
}

void seating_record(struct run *run, const struct seat *seats, const char *cpus, int64_t width,
                    int64_t count, const struct launcher *launcher)
{
    for (int64_t i = 0; i < count; i++) {
        const struct seat *seat = &seats[i];
        int64_t host = seat->leader == i ? run->hosts.count : run->ranks.at[seat->leader].host;
        if (seat->leader == i)
            *LIST_ADD(run->hosts) =
                (struct host){host, run_text(run, seat->host), run_text(run, seat->cpu_model),
                              run_text(run, seat->isa)};
        *LIST_ADD(run->ranks) = (struct rank){i,
                                              host,
                                              seat->threads,
                                              text_format(&run->pool, "%s", cpus + i * width),
                                              seat->spare_cpu,
                                              kind_names(run, seat->kinds),
                                              NAN};
    }
    warn_of_cores(run, seats, count, launcher);
    warn_of_nodes(run, launcher);
}
