#include "profile/merge.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* By the module's name and not its path, which may differ between nodes. */
static int by_site(const void *left, const void *right)
{
    const struct site_record *a = left, *b = right;
    return ORDER(a->place.offset, b->place.offset) ?: strcmp(a->call, b->call) ?: strcmp(basename(a->place.module), basename(b->place.module));
}

static void add_sites(struct site_table *table, const struct site_record *more, int64_t count)
{
    int64_t sorted = table->count;
    for (const struct site_record *site = more; site < more + count; site++) {
        struct site_record *known =
            bsearch(site, table->at + 1, (size_t)sorted - 1, sizeof *site, by_site);
        if (site->sums.calls == 0)
            continue;
        if (known || !*site->place.module || table->count == PROFILE_SITES_MAX)
            profile_add_sums(known ? &known->sums : &table->at->sums, &site->sums, false);
        else
            table->at[table->count++] = *site;
    }
    qsort(table->at + 1, (size_t)table->count - 1, sizeof *table->at, by_site);
}

static struct spread alone(int64_t ns, int rank)
{
    return (struct spread){ns, rank, ns, rank};
}

static void start_sums(struct site_table *table, int rank, int64_t run_ns,
                       struct profile_total *total)
{
    int64_t exposed_ns = 0;
    for (struct site_record *site = table->at; site < table->at + table->count; site++) {
        int64_t ns = site->sums.post_ns + site->sums.completion_ns;
        site->sums.ranks = site->sums.calls > 0;
        site->sums.exposed = alone(ns, rank);
        exposed_ns += ns;
    }
    *total = (struct profile_total){1, run_ns, alone(exposed_ns, rank), ""};
    qsort(table->at + 1, (size_t)table->count - 1, sizeof *table->at, by_site);
}

static void take_from(int rank, MPI_Comm comm, struct site_table *table,
                      struct profile_total *total)
{
    struct profile_total more;
    struct site_table *theirs = NEW(struct site_table, 1);
    PMPI_Recv(&more, sizeof more, MPI_BYTE, rank, 0, comm, MPI_STATUS_IGNORE);
    PMPI_Recv(theirs, sizeof *theirs, MPI_BYTE, rank, 0, comm, MPI_STATUS_IGNORE);
    add_sites(table, theirs->at, theirs->count);
    total->ranks += more.ranks;
    total->run_ns += more.run_ns;
    profile_widen(&total->exposed, &more.exposed);
    free(theirs);
}

bool merge_ranks(struct site_table *table, int64_t run_ns, struct profile_total *total)
{
    MPI_Comm comm;
    int rank, ranks, step = 1;
    PMPI_Comm_dup(MPI_COMM_WORLD, &comm);
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &ranks);
    start_sums(table, rank, run_ns, total);
    for (; step < ranks && !(rank & step); step *= 2)
        if (rank + step < ranks)
            take_from(rank + step, comm, table, total);
    if (rank > 0) {
        PMPI_Send(total, sizeof *total, MPI_BYTE, rank - step, 0, comm);
        PMPI_Send(table, (int)((char *)&table->at[table->count] - (char *)table), MPI_BYTE,
                  rank - step, 0, comm);
    }
    PMPI_Comm_free(&comm);
    return rank == 0;
}
