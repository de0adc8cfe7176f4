/* Placement on synthetic machines. */
#include "check.h"
#include "fixture.h"
#include "node/placement.h"
#include "node/placement_check.h"
#include "report/run/notes.h"

#include <stdlib.h>

/* 2 x 128 cores, numbered as Linux does: a core's second CPU is 256 above its first. */
#define BIG "pack:2 [numa] l3:16(size=33554432) l2:8(size=1048576) core:1 pu:2(indexes=2*256:1*2)"

static struct placement placement;

static struct topology *load(const char *description)
{
    struct error error;
    setenv("HWLOC_SYNTHETIC", description, 1);
    return topology_load(&error);
}

static struct cpu_set *same_masks(struct cpu_set mask, int count)
{
    struct cpu_set *masks = NEW(struct cpu_set, count);
    for (int i = 0; i < count; i++)
        masks[i] = mask;
    return masks;
}

static void check_alone(const char *description, int threads, int first, int second)
{
    struct topology *topology = load(description);
    struct cpu_set mask = topology_mask(topology);
    CHECK(placement_choose(topology, &mask, 1, 0, 0, false, &placement));
    CHECK(placement.threads == threads && placement.cpus[0] == first &&
          placement.cpus[1] == second);
    topology_release(topology);
}

static void one_thread_for_each_core(void)
{
    check_alone("pack:1 core:2 pu:2", 2, 0, 2);
    check_alone("pack:1 core:2 pu:2(indexes=7,9,3,1001)", 2, 3, 7);
    check_alone("pack:1 pu:3(indexes=4,5,6)", 3, 4, 5);
    check_alone(BIG, 256, 0, 1);
}

static void a_shared_mask_is_split_along_caches(void)
{
    struct topology *topology = load(BIG);
    struct cpu_set *masks = same_masks(topology_mask(topology), 32);
    for (int rank = 0; rank < 32; rank++) {
        CHECK(placement_choose(topology, masks, 32, rank, 0, true, &placement));
        CHECK(placement.threads == 7 && placement.cpus[0] == 8 * rank &&
              placement.spare_cpu == 8 * rank + 7);
    }
    struct cpu_set busy = placement_cpus(&placement);
    CHECK(topology_caches(topology, placement.cpus[0], &busy).last_share_bytes == 33554432 / 7);
    CHECK(placement_choose(topology, masks, 32, 0, 99, false, &placement) &&
          placement.threads == 8);
    free(masks);
    topology_release(topology);
}

static void any_mask_is_kept_and_shared_only_when_it_must_be(void)
{
    struct topology *topology = load(BIG);
    struct random random = {7};
    for (int trial = 0; trial < 25; trial++) {
        int cpus[512], lowest[512],
            count = 1 + (int)random_below(&random, INT64_C(2) << random_below(&random, 9));
        for (int i = 0; i < count; i++) {
            cpus[i] = (int)random_below(&random, 512);
            lowest[i] = cpus[i] % 256;
        }
        struct cpu_set mask = cpu_set_of(cpus, count), cores = cpu_set_of(lowest, count);
        bool shared;
        int ranks = 1 + (int)random_below(&random, 12),
            available = cpu_set_union_size(&cores, 1, &shared);
        struct cpu_set *masks = same_masks(mask, ranks), *taken = NEW(struct cpu_set, ranks);
        for (int rank = 0; rank < ranks; rank++) {
            CHECK(placement_choose(topology, masks, ranks, rank, 0, false, &placement));
            struct cpu_set both[] = {mask, placement_cpus(&placement)};
            CHECK(cpu_set_union_size(both, 2, &shared) == cpu_set_union_size(both, 1, &shared));
            taken[rank] = placement_cores(topology, &placement);
        }
        int used = cpu_set_union_size(taken, ranks, &shared);
        CHECK(shared == (ranks > available) && (shared || used == available / ranks * ranks));
        free(masks);
        free(taken);
    }
    topology_release(topology);
}

static void teams_are_equal_where_the_ranks_do_not_divide_the_packages(void)
{
    struct topology *topology = load("pack:2 core:6 pu:1");
    struct cpu_set *masks = same_masks(topology_mask(topology), 5);
    for (int rank = 0; rank < 3; rank++)
        CHECK(placement_choose(topology, masks, 3, rank, 0, false, &placement) &&
              placement.threads == 4 && placement.cpus[0] == 4 * rank);
    CHECK(placement_choose(topology, masks, 5, 4, 0, false, &placement) && placement.threads == 2);
    free(masks);
    topology_release(topology);
}

/* The warning for two ranks on one node and one on another, each node with four cores. */
static void check_hint(const char *launcher, const char *library, const char *wanted)
{
    struct rank_placement place = {.threads = 1,
                                   .spare_cpu = NONE,
                                   .node_ranks = 2,
                                   .node_cores = 4,
                                   .node_cores_used = 4,
                                   .kinds = 1,
                                   .pinned = true};
    struct rank_placement places[] = {place, place, place};
    places[1].leader = places[1].node_ranks = 1;
    struct run run = {0};
    run_add_fact(&run, "system", "library", library);
    run_add_fact(&run, "job", "launcher", launcher);
    run_add_fact(&run, "job", "command", "nbc -T");
    placement_record(&run, places, "0\0000\0001", 2, 3);
    CHECK(run.hosts.count == 2 && run.ranks.at[2].host == 0 && run.notes.count == 1);
    CHECK_HAS(notes_text(&run.pool, &run, run.notes.at), "from 1 to 2 on a node");
    CHECK_TEXT(strstr(notes_text(&run.pool, &run, run.notes.at), ":  ") + 3, wanted);
    run_release(&run);
}

static void a_hint_is_a_whole_command_in_the_launchers_words(void)
{
    check_hint("", "Open MPI v5", "mpiexec -n 4 --map-by ppr:2:node:PE=2 --bind-to core nbc -T");
    check_hint("", "MPICH", "mpiexec -n 4 -ppn 2 -bind-to core:2 nbc -T");
    check_hint("", "Intel(R) MPI", "mpiexec -n 4 -ppn 2 -genv I_MPI_PIN_DOMAIN auto nbc -T");
    check_hint("", "MVAPICH2",
               "mpiexec -n 4 -ppn 2 -bind-to core:2 env MV2_ENABLE_AFFINITY=0 nbc -T");
    check_hint("srun", "MPICH",
               "srun --nodes=2 --ntasks=4 --ntasks-per-node=2 --cpus-per-task=2 "
               "--threads-per-core=1 --cpu-bind=cores nbc -T");
}

int main(void)
{
    RUN(one_thread_for_each_core);
    RUN(a_shared_mask_is_split_along_caches);
    RUN(any_mask_is_kept_and_shared_only_when_it_must_be);
    RUN(teams_are_equal_where_the_ranks_do_not_divide_the_packages);
    RUN(a_hint_is_a_whole_command_in_the_launchers_words);
    return check_done();
}
