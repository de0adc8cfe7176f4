/* Runs with made-up timings, for the unit tests. */
#ifndef NBC_TESTS_FIXTURE_H
#define NBC_TESTS_FIXTURE_H

#include "base/clock.h"
#include "base/random.h"
#include "data/run.h"

#include <math.h>

static inline void fixture_start(struct run *run)
{
    *run = (struct run){.path = "made-up"};
    *LIST_ADD(run->hosts) = (struct host){0, "node", "CPU", "avx2", 2};
    for (int64_t rank = 0; rank < 2; rank++)
        *LIST_ADD(run->ranks) =
            (struct rank){rank, 0, 1, rank ? "1" : "0", NONE, "0", NAN, NONE, "", 0};
    struct parameters params = parameters_usual();
    params.datatype = DATATYPE_FLOAT;
    params.root = NONE;
    *LIST_ADD(run->series) = (struct series){.collective = "iallreduce", .symmetric = 1};
    parameters_record(&params, 0, run->series.at, &run->pool);
    *LIST_ADD(run->syncs) = (struct sync){.clocks = 1, .read_ns = 0};
    *LIST_ADD(run->phases) = (struct phase){NONE, "start", 0, 1};
    *LIST_ADD(run->marks) = (struct mark){0, "running"};
}

/* From 0 to 1. */
static inline double fixture_uniform(struct random *random)
{
    return (double)random_below(random, 1000000) / 1e6;
}

/* A visit whose overhead is all in the wait. */
static inline struct visit fixture_visit(int64_t round, double comm, double comp, double overhead)
{
    int64_t overlapped = llround(fmax(comm, comp) + overhead * fmin(comm, comp)),
            wait = overlapped - llround(comp);
    return (struct visit){.round = round,
                          .order = {0, 1, 2, 3},
                          .sample_ns = {llround(comm), llround(comp), overlapped, llround(comm)},
                          .compute_ns = llround(comp),
                          .wait_ns = wait,
                          .in_mpi_ns = wait,
                          .work = 1000,
                          .first_part_ns = llround(comp),
                          .first_part_alone_ns = llround(comp),
                          .full_work_ns = llround(comp)};
}

/* Adds a diagonal cell, stepped by size, with twelve equal visits. */
static inline void fixture_cell(struct run *run, int64_t bytes, double ns, double overhead)
{
    int64_t index = run->cells.count;
    *LIST_ADD(run->cells) =
        (struct cell){index, 0, bytes, NONE, llround(ns), 1, 0, 1000, NONE, NONE, bytes};
    for (int64_t round = 0; round < 12; round++) {
        struct visit *visit = LIST_ADD(run->visits);
        *visit = fixture_visit(round, ns, ns, overhead);
        visit->cell = index;
        visit->bytes = bytes;
    }
}

#endif
