#include "analysis/advice/needs.h"

#include "data/profile_sums.h"

/* One HELPS_ flag, for the operation's non-blocking call. */
static int kind_of(const char *operation)
{
    return run_is_file_operation(operation) ? HELPS_FILES
           : TEXT_MATCHES(operation, "", "isend", "irecv", "sendrecv", "halo", "partitioned",
                          "r???")
               ? HELPS_MESSAGES
               : HELPS_NONBLOCKING;
}

double needs_percent(const struct site_result *site)
{
    return site->exposed_percent - site->percent[WAIT_LATE] + site->passed_on_percent;
}

struct needs needs_of_program(const struct profile *profile, const struct site_results *sites)
{
    struct needs needs = {.one_host = true,
                          .shares_cores = profile_short_of_cores(profile) != NULL};
    LIST_EACH (rank, profile->ranks)
        needs.one_host &= text_equal(rank->host, profile->ranks.at->host);
    LIST_EACH (site, sites->rows) {
        bool blocking_collective =
            site->class == SITE_BLOCKS && kind_of(site->operation) == HELPS_NONBLOCKING;
        int calls = blocking_collective ? HELPS_BLOCKING : kind_of(site->operation);
        /* A blocking call may wait for a partner that overlaps. */
        if (site->class == SITE_WAITS_BESIDE_COMPUTE ||
            2 * site->percent[WAIT_BUSY] > needs_percent(site))
            calls |= HELPS_OVERLAP;
        if (*site->operation)
            *LIST_ADD(needs.rows) = (struct need){calls, site->operation + blocking_collective,
                                                  site->site.sums.bytes_max, needs_percent(site)};
    }
    return needs;
}

/* Each cell counts as a whole run. */
struct needs needs_of_cells(const struct run *run, bool with_blocking)
{
    struct needs needs = {.one_host = run->hosts.count == 1};
    LIST_EACH (cell, run->cells) {
        const char *name = run->series.at[cell->series].collective;
        *LIST_ADD(needs.rows) =
            (struct need){HELPS_OVERLAP | kind_of(name), name, cell->bytes, 100};
        if (with_blocking && kind_of(name) == HELPS_NONBLOCKING)
            *LIST_ADD(needs.rows) = (struct need){HELPS_BLOCKING, name + 1, cell->bytes, 100};
    }
    return needs;
}
