#include "analysis/advice/needs.h"

#include "data/profile_sums.h"

static bool is_collective(const char *operation)
{
    static const char *const others[] = {"",     "isend",       "irecv", "sendrecv",
                                         "halo", "partitioned", "r???",  NULL};
    return !text_matches(operation, others);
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
        bool blocks = site->class == SITE_BLOCKS, collective = is_collective(site->operation);
        int calls = !collective ? HELPS_MESSAGES : blocks ? HELPS_BLOCKING : HELPS_NONBLOCKING;
        /* A blocking call may wait for a partner that overlaps. */
        if (site->class == SITE_WAITS_BESIDE_COMPUTE ||
            2 * site->percent[WAIT_BUSY] > needs_percent(site))
            calls |= HELPS_OVERLAP;
        if (*site->operation)
            *LIST_ADD(needs.rows) = (struct need){calls, site->operation + (collective && blocks),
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
        *LIST_ADD(needs.rows) = (struct need){
            HELPS_OVERLAP | (is_collective(name) ? HELPS_NONBLOCKING : HELPS_MESSAGES), name,
            cell->bytes, 100};
        if (with_blocking && is_collective(name))
            *LIST_ADD(needs.rows) = (struct need){HELPS_BLOCKING, name + 1, cell->bytes, 100};
    }
    return needs;
}
