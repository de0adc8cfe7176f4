/* Goes past each of the profiler's limits, on two ranks, and prints the most memory that rank 0
 * has had, in KiB. */
#include <mpi.h>
#include <stdio.h>
#include <sys/resource.h>

enum { DEPTH = 15, OPEN = 25000, COMMUNICATORS = 20, TAGS = 1000 };

static int rank;

static void swap(MPI_Comm comm, int tag)
{
    int in;
    MPI_Sendrecv(&tag, 1, MPI_INT, !rank, tag, &in, 1, MPI_INT, !rank, tag, comm,
                 MPI_STATUS_IGNORE);
}

/* Each call of swap has a path of its own. */
static void branch(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth == 0) {
        swap(MPI_COMM_WORLD, 0);
        return;
    }
    branch(depth - 1);
    branch(depth - 1);
}

static void open_requests(void)
{
    static MPI_Request requests[OPEN];
    static int in[OPEN];
    for (int i = 0; i < OPEN; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < OPEN; i++)
        MPI_Send(&i, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD);
    for (int i = 0; i < OPEN; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < COMMUNICATORS; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
        for (int tag = 0; tag < TAGS; tag++)
            swap(copy, tag);
    }
    open_requests();
    branch(DEPTH);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (rank == 0)
        printf("%ld\n", usage.ru_maxrss);
    return MPI_Finalize();
}
