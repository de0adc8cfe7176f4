/* A program as users write it: steps of communication and compute, with no barrier between them.
 * It prints how many times faster the overlapped version is than the blocking one. With POLL_US, it
 * tests its requests that often (0 for never), and prints the two steps' times in microseconds too.
 *
 *   mpiexec -n 2 free_running halo|iallreduce BYTES COMPUTE_US [POLL_US]
 *
 * It shares no code with bench_nbc, whose --loop it is there to check. Ranks are on a ring. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 24, RUNS = 5 };

struct problem {
    bool halo;
    int bytes, sides[2];
    long iterations, polls;
    char *send, *receive;
};

static void compute(long iterations)
{
    static volatile double sink = 1;
    double value = sink;
    for (long i = 0; i < iterations; i++)
        value = value * 0.999999 + 1e-6;
    sink = value;
}

static void blocking_step(const struct problem *p)
{
    for (long side = 0; p->halo && side < 2; side++)
        MPI_Sendrecv(p->send + side * p->bytes, p->bytes, MPI_BYTE, p->sides[side], (int)side,
                     p->receive + side * p->bytes, p->bytes, MPI_BYTE, p->sides[!side], (int)side,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!p->halo)
        MPI_Allreduce(p->send, p->receive, p->bytes / 4, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    compute(p->iterations);
}

static void overlapped_step(const struct problem *p)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    for (long side = 0; p->halo && side < 2; side++)
        MPI_Irecv(p->receive + side * p->bytes, p->bytes, MPI_BYTE, p->sides[!side], (int)side,
                  MPI_COMM_WORLD, &requests[side]);
    for (long side = 0; p->halo && side < 2; side++)
        MPI_Isend(p->send + side * p->bytes, p->bytes, MPI_BYTE, p->sides[side], (int)side,
                  MPI_COMM_WORLD, &requests[2 + side]);
    if (!p->halo)
        MPI_Iallreduce(p->send, p->receive, p->bytes / 4, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD,
                       requests);
    for (long part = 0; part <= p->polls; part++) {
        if (part > 0)
            MPI_Testall(p->halo ? 4 : 1, requests, &(int){0}, statuses);
        compute(p->iterations / (p->polls + 1));
    }
    MPI_Waitall(p->halo ? 4 : 1, requests, statuses);
}

static double time_run(void (*step)(const struct problem *), const struct problem *problem)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < STEPS; i++)
        step(problem);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - start;
}

/* The iterations that take that long on the slowest rank. */
static long iterations_in(double seconds)
{
    enum { TRIAL = 10000000 };
    double start = MPI_Wtime();
    compute(TRIAL);
    double taken = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &taken, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); /* NOLINT */
    return (long)(TRIAL * seconds / taken);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double values[RUNS])
{
    qsort(values, RUNS, sizeof *values, ascending);
    return values[RUNS / 2];
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5) {
        fputs("Usage: free_running halo|iallreduce BYTES COMPUTE_US [POLL_US]\n", stderr);
        return 2;
    }
    int rank, ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    struct problem problem = {.halo = strcmp(argv[1], "halo") == 0,
                              .bytes = (int)strtol(argv[2], NULL, 10),
                              .sides = {(rank + ranks - 1) % ranks, (rank + 1) % ranks},
                              .iterations = iterations_in(strtod(argv[3], NULL) / 1e6)};
    problem.send = calloc(4, (size_t)problem.bytes);
    problem.receive = problem.send + 2L * problem.bytes;
    double poll_us = argc == 5 ? strtod(argv[4], NULL) : 0, blocking[RUNS], overlapped[RUNS],
           speedups[RUNS];
    problem.polls = poll_us > 0 ? (long)(strtod(argv[3], NULL) / poll_us) : 0;
    for (int run = 0; run < RUNS; run++) {
        blocking[run] = time_run(blocking_step, &problem);
        overlapped[run] = time_run(overlapped_step, &problem);
        speedups[run] = blocking[run] / overlapped[run];
    }
    if (rank == 0)
        printf(argc == 5 ? "%.3f %.0f %.0f\n" : "%.3f\n", median(speedups),
               1e6 * median(blocking) / STEPS, 1e6 * median(overlapped) / STEPS);
    free(problem.send);
    MPI_Finalize();
    return 0;
}
