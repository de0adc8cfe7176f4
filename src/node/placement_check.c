#include "node/placement_check.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Only the first rank with each problem is named. */
static void warn(struct run *run, bool holds, const char *code, const struct launcher *launcher,
                 int64_t a, int64_t b, int64_t c)
{
    if (holds && !run_has_note(run, code))
        run_add_note(run, (struct note){NONE, code, .words = launcher->name, .figures = {a, b, c}});
}

static const char *kind_names(struct run *run, uint64_t kinds)
{
    const char *names = "";
    for (int kind = 0; kind < 64; kind++)
        if (kinds >> kind & 1)
            names = text_join(&run->pool, names, "+", text_format(&run->pool, "%d", kind));
    return names;
}

static void warn_of_cores(struct run *run, const struct rank_placement *places, int64_t rank,
                          const struct launcher *launcher)
{
    const struct rank_placement *own = &places[rank];
    int64_t idle = own->node_cores - own->node_cores_used;
    bool one_kind = own->kinds == places->kinds && __builtin_popcountll(own->kinds) == 1;
    warn(run, own->shared, NOTE_SHARED_CORES, launcher, rank, 0, 0);
    warn(run, own->threads < own->threads_asked, "fewer-threads", launcher, rank,
         own->threads_asked, own->threads);
    warn(run, idle > 0 && !own->threads_asked, "idle-cores", launcher, rank, idle, own->node_cores);
    warn(run, !one_kind, "mixed-cores", launcher, rank, 0, 0);
    warn(run, !own->pinned, "not-pinned", launcher, rank, 0, 0);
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
    warn(run, fewest != most, "uneven-nodes", launcher, fewest, most, 0);
    warn(run, run->hosts.count == 1, run->ranks.count == 1 ? "one-rank" : "one-node", launcher, 0,
         0, 0);
}

void placement_record(struct run *run, const struct rank_placement *places, const char *cpus,
                      int64_t width, int64_t count, const struct launcher *launcher)
{
    for (int64_t i = 0; i < count; i++) {
        const struct rank_placement *place = &places[i];
        int64_t host = place->leader == i ? run->hosts.count : run->ranks.at[place->leader].host;
        if (place->leader == i)
            *LIST_ADD(run->hosts) =
                (struct host){host, run_text(run, place->host), run_text(run, place->cpu_model),
                              run_text(run, place->isa)};
        *LIST_ADD(run->ranks) = (struct rank){i,
                                              host,
                                              place->threads,
                                              text_format(&run->pool, "%s", cpus + i * width),
                                              place->spare_cpu,
                                              kind_names(run, place->kinds),
                                              NAN};
        warn_of_cores(run, places, i, launcher);
    }
    warn_of_nodes(run, launcher);
}
