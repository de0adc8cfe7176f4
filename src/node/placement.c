#include "node/placement.h"

#include "base/list.h"

#include <string.h>

bool placement_choose(const struct topology *topology, const struct cpu_set *masks, int count,
                      int index, int64_t threads, bool spare_core, struct placement *placement)
{
    int parts = 0, part = 0;
    for (int i = 0; i < count; i++) {
        bool same = memcmp(&masks[i], &masks[index], sizeof *masks) == 0;
        parts += same;
        part += same && i < index;
    }
    placement->cores = topology_split(topology, &masks[index], parts, part, placement->cpus);
    int usable = placement->cores - spare_core;
    placement->threads = threads > 0 && threads < usable ? (int)threads : usable;
    placement->spare_cpu = spare_core && usable > 0 ? placement->cpus[usable] : -1;
    return usable > 0;
}

struct cpu_set placement_cpus(const struct placement *placement)
{
    struct cpu_set cpus = {0};
    for (int i = 0; i < placement->threads; i++)
        cpu_set_add(&cpus, placement->cpus[i]);
    return cpus;
}

struct cpu_set placement_cores(const struct topology *topology, const struct placement *placement)
{
    struct cpu_set cores = {0};
    for (int i = 0; i < placement->threads; i++)
        cpu_set_add(&cores, topology_core_of(topology, placement->cpus[i]));
    if (placement->spare_cpu >= 0)
        cpu_set_add(&cores, topology_core_of(topology, placement->spare_cpu));
    return cores;
}

int placement_cores_in_use(const struct cpu_set *cores, int count, bool *shared)
{
    int used = 0;
    *shared = false;
    for (size_t word = 0; word < COUNT_OF(cores->words); word++) {
        uint64_t seen = 0;
        for (int i = 0; i < count; i++) {
            *shared |= (seen & cores[i].words[word]) != 0;
            seen |= cores[i].words[word];
        }
        used += __builtin_popcountll(seen);
    }
    return used;
}
