/* The second of two nodes sets its clock over a made-up link. Its own is 1000 s ahead, and 100 ppm
 * fast. */
#include "base/random.h"
#include "check.h"
#include "fake_clock.h"
#include "mpi/global_clock.h"

#include <stdlib.h>
#include <sys/param.h>

static const struct world second = {.rank = 1, .ranks = 2, .node_ranks = 1};
static int64_t latency_ns;
static struct random noise;

static int64_t true_now_ns(void)
{
    return llround((double)(fake_clock.now_ns - 1000 * SECOND) / 1.0001);
}

static void cross_the_link(void)
{
    fake_clock.now_ns += latency_ns + random_below(&noise, latency_ns);
}

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-*) */
int MPI_Send(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    cross_the_link();
    return MPI_SUCCESS;
}

int MPI_Recv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    *(int64_t *)data = true_now_ns();
    cross_the_link();
    return MPI_SUCCESS;
}

int MPI_Allreduce(const void *own, void *all, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm)
{
    *(int64_t *)all = *(const int64_t *)own;
    return MPI_SUCCESS;
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    return MPI_SUCCESS;
}

int MPI_Barrier(MPI_Comm comm)
{
    return MPI_SUCCESS;
}

int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
    *rank = second.rank;
    return MPI_SUCCESS;
}

int MPI_Comm_size(MPI_Comm comm, int *size)
{
    *size = second.ranks;
    return MPI_SUCCESS;
}

void world_max(const struct world *world, int64_t *values, int count)
{
}

int nanosleep(const struct timespec *length, struct timespec *left)
{
    fake_clock.now_ns += clock_ns_of(length);
    return 0;
}
/* NOLINTEND(misc-unused-parameters,readability-inconsistent-*) */

struct minute {
    int64_t start_ns, spent_ns, worst_ns, refreshes;
};

static struct minute run_a_minute(int64_t link_ns)
{
    struct global_clock clock;
    latency_ns = link_ns;
    noise = (struct random){7};
    fake_clock.now_ns = 1000 * SECOND;
    global_clock_start(&clock, &second, fake_clock.now_ns);
    struct minute minute = {.start_ns = true_now_ns()};
    while (true_now_ns() < 60 * SECOND) {
        fake_clock.now_ns += MS;
        int64_t now_ns = global_clock_now_ns(&clock);
        minute.worst_ns = MAX(minute.worst_ns, llabs(now_ns - true_now_ns()));
        if (now_ns >= clock.due_ns) {
            minute.spent_ns += global_clock_refresh(&clock).cost_ns;
            minute.refreshes++;
        }
    }
    return minute;
}

static void on_a_fast_link_it_is_exact_and_costs_next_to_nothing(void)
{
    struct minute minute = run_a_minute(US);
    CHECK_NEAR((double)minute.worst_ns, 0, 100);
    CHECK_NEAR((double)minute.spent_ns / 60e9, 0, 0.0005);
    CHECK(minute.start_ns < 50 * MS);
}

static void on_a_slow_link_a_burst_is_short(void)
{
    struct minute minute = run_a_minute(100 * US);
    CHECK_NEAR((double)minute.worst_ns, 0, 50e3);
    CHECK_NEAR((double)minute.spent_ns / 60e9, 0, 0.005);
}

static void on_a_very_slow_link_it_is_refreshed_less_often(void)
{
    struct minute minute = run_a_minute(20 * MS);
    CHECK_NEAR((double)minute.spent_ns / 60e9, 0.02, 0.01);
    CHECK(minute.refreshes >= 5);
}

int main(void)
{
    RUN(on_a_fast_link_it_is_exact_and_costs_next_to_nothing);
    RUN(on_a_slow_link_a_burst_is_short);
    RUN(on_a_very_slow_link_it_is_refreshed_less_often);
    return check_done();
}
