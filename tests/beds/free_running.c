/* A program as users write it: steps of communication and compute, with no barrier between them.
 * It prints how many times faster the overlapped version is than the blocking one.
 *
 *   mpiexec -n 2 free_running halo|iallreduce BYTES COMPUTE_US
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
    long iterations;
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
    compute(p->iterations);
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

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("Usage: free_running halo|iallreduce BYTES COMPUTE_US\n", stderr);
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
    double speedups[RUNS];
    for (int run = 0; run < RUNS; run++)
        speedups[run] = time_run(blocking_step, &problem) / time_run(overlapped_step, &problem);
    qsort(speedups, RUNS, sizeof *speedups, ascending);
    if (rank == 0)
        printf("%.3f\n", speedups[RUNS / 2]);
    free(problem.send);
    MPI_Finalize();
    return 0;
}
