#include "node/placement.h"

#include <string.h>

void placement_limit(struct placement *placement, int64_t threads)
{
    if (threads < placement->threads)
        placement->threads = (int)threads;
    if (placement->spare_cpu >= 0)
        placement->spare_cpu = placement->cpus[placement->threads];
}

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
    placement->threads = usable;
    placement->spare_cpu = spare_core && usable > 0 ? placement->cpus[usable] : -1;
    if (threads > 0)
        placement_limit(placement, threads);
    return usable > 0;
}

struct cpu_set placement_cpus(const struct placement *placement)
{
    return cpu_set_of(placement->cpus, placement->threads);
}

struct cpu_set placement_cores(const struct topology *topology, const struct placement *placement)
{
    int cores[CPUS_MAX], count = 0;
    for (; count < placement->threads; count++)
        cores[count] = topology_core_of(topology, placement->cpus[count]);
    if (placement->spare_cpu >= 0)
        cores[count++] = topology_core_of(topology, placement->spare_cpu);
    return cpu_set_of(cores, count);
}
