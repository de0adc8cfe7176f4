#include "analysis/profile/site_cells.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The end of a split collective moves no bytes of its own. */
static const char *file_operation_of(const char *call)
{
    bool together = strstr(call, "_all") || strstr(call, "_ordered");
    if (strstr(call, "_end"))
        return "";
    if (strstr(call, "write"))
        return together ? "iwrite_all" : "iwrite";
    if (strstr(call, "read"))
        return together ? "iread_all" : "iread";
    return "";
}

/* "MPI_Allreduce_init" is iallreduce, and "MPI_Ssend" isend. */
static const char *operation_of(const struct site *site, struct pool *pool)
{
    static const char *const names[][2] = {{"MPI_P*_init", "partitioned"},
                                           {"MPI_Put", "rput"},
                                           {"MPI_Rput", "rput"},
                                           {"MPI_Get", "rget"},
                                           {"MPI_Rget", "rget"},
                                           {"*sendrecv*", "sendrecv"},
                                           {"*send*", "isend"},
                                           {"*recv*", "irecv"}};
    static const char *const collectives[] = {"*barrier*", "*bcast*",   "*reduce*",   "*scan*",
                                              "*gather*",  "*scatter*", "*alltoall*", NULL};
    if (text_starts(site->call, "MPI_File_"))
        return file_operation_of(site->call);
    if (!text_starts(site->call, "MPI_") || text_equal(site->kind, SITE_COMPLETION) ||
        site->communicator_ranks == 1)
        return "";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (TEXT_MATCHES(site->call, names[i][0]))
            return names[i][1];
    if (!text_matches(site->call, collectives))
        return "";
    char *name = text_format(pool, "%s%s", text_equal(site->kind, SITE_NONBLOCKING) ? "" : "i",
                             site->call + strlen("MPI_")),
         *end;
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if ((end = strstr(name, "_init")))
        *end = '\0';
    return name;
}

/* Where most ranks both send and receive, a partner computes too, and is not waiting in MPI. */
static void pair_sends_and_receives(struct site_results *results, int64_t ranks)
{
    bool sends = false, receives = false;
    LIST_EACH (row, results->rows) {
        bool common = row->site.ranks.count > ranks / 2;
        sends |= common && text_equal(row->operation, "isend");
        receives |= common && text_equal(row->operation, "irecv");
    }
    LIST_EACH (row, results->rows) {
        row->is_half_of_exchange =
            sends && receives && row->site.ranks.count > ranks / 2 &&
            (text_equal(row->operation, "isend") || text_equal(row->operation, "irecv"));
        row->operation = row->is_half_of_exchange ? "sendrecv" : row->operation;
    }
}

void site_cells_choose(struct site_results *results, int64_t ranks)
{
    LIST_EACH (row, results->rows)
        row->operation = operation_of(&row->site, &results->pool);
    pair_sends_and_receives(results, ranks);
}

int64_t site_cells_bytes(const struct site_result *site)
{
    return llround(fmin(fmax(site->bytes, 1), 1e15));
}

/* bench_nbc takes from a microsecond to a minute. */
int64_t site_cells_compute_ns(const struct site_result *site)
{
    return 1000 * llround(fmin(fmax(site->window_us, 1), 60e6));
}

double site_cells_distance(const struct site_result *site, const char *operation, int64_t bytes,
                           double compute_us)
{
    /* Compute that is far shorter than the wait is as good as none. */
    double little_us = SITES_HIDEABLE_SHARE_MIN * 1e6 * site->exposed_s / site->calls + 1,
           size = (double)site_cells_bytes(site) / fmax(1, (double)bytes),
           compute = fmax(site->window_us, little_us) / fmax(compute_us, little_us);
    return text_equal(site->operation, operation)
               ? fmax(fmax(size, 1 / size), fmax(compute, 1 / compute))
               : INFINITY;
}
