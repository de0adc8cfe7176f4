#include "analysis/sites.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With less than this share of its exposed time to hide, a site has next to no compute to hide it
 * behind. */
#define HIDEABLE_SHARE_MIN 0.1

/* Where one rank is exposed this many times as long as another, it is waiting for a late partner.
 */
#define UNEVEN 2

/* A top site has this share of the exposed time, and there are no more of them than this. */
#define TOP_SHARE 0.05
#define TOP_MAX 5

/* A compiler may make several calls of one line, as when it unrolls a loop. */
static int by_source(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    return strcmp(a->call, b->call) ?: strcmp(a->place.module, b->place.module) ?: strcmp(a->place.file, b->place.file) ?:
           ORDER(a->place.line, b->place.line) ?: a->place.line == NONE ? ORDER(a->place.offset, b->place.offset) : 0;
}

static int by_exposure(const void *left, const void *right)
{
    const struct site_result *a = left, *b = right;
    return ORDER(b->exposed_percent, a->exposed_percent) ?: by_source(&a->site, &b->site);
}

static struct site_result result_of(const struct site *site, const struct profile_total *total)
{
    const struct site_sums *sums = &site->sums;
    double ranks = (double)sums->ranks,
           exposed_ns = (double)sums->post_ns + (double)sums->completion_ns;
    bool posts =
        text_equal(site->kind, SITE_NONBLOCKING) || text_equal(site->kind, SITE_PERSISTENT);
    return (struct site_result){
        .site = *site,
        .calls = (double)sums->calls / ranks,
        .bytes = sums->sized ? round((double)sums->bytes / (double)sums->sized) : NAN,
        .window_us = sums->completed ? (double)sums->window_ns / (double)sums->completed / 1e3 : 0,
        .post_s = (double)sums->post_ns / ranks / 1e9,
        .completion_s = (double)sums->completion_ns / ranks / 1e9,
        .exposed_s = exposed_ns / ranks / 1e9,
        .hideable_s = (double)sums->hideable_ns / ranks / 1e9,
        .exposed_percent = 100 * exposed_ns / (double)total->run_ns,
        .rank_share = ranks / (double)total->ranks,
        .class = !posts ? SITE_BLOCKS
                 : (double)sums->hideable_ns < HIDEABLE_SHARE_MIN * exposed_ns &&
                         (double)sums->window_ns < exposed_ns
                     ? SITE_HAS_NO_COMPUTE
                     : SITE_WAITS_BESIDE_COMPUTE,
        .uneven = (double)sums->exposed.most_ns > UNEVEN * (double)sums->exposed.least_ns,
    };
}

/* "MPI_Allreduce_init" is iallreduce, and "MPI_Ssend" isend. */
static const char *operation_of(const struct site *site, struct pool *pool)
{
    static const char *const names[][2] = {{"*sendrecv*", "sendrecv"},
                                           {"*send*", "isend"},
                                           {"*recv*", "irecv"},
                                           {"*probe", ""},
                                           {"MPI_Start*", ""}};
    if (!text_starts(site->call, "MPI_") || text_equal(site->kind, SITE_COMPLETION))
        return "";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_matches(site->call, (const char *const[]){names[i][0], NULL}))
            return names[i][1];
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
static void find_exchanges(struct site_results *results, int64_t ranks)
{
    bool sends = false, receives = false;
    LIST_EACH (row, results->rows) {
        bool common = row->site.sums.ranks > ranks / 2;
        sends |= common && text_equal(row->operation, "isend");
        receives |= common && text_equal(row->operation, "irecv");
    }
    LIST_EACH (row, results->rows) {
        row->is_half_of_exchange =
            sends && receives && row->site.sums.ranks > ranks / 2 &&
            (text_equal(row->operation, "isend") || text_equal(row->operation, "irecv"));
        row->operation = row->is_half_of_exchange ? "sendrecv" : row->operation;
    }
}

void sites_build(const struct profile *profile, struct site_results *results)
{
    const struct profile_total *total = profile->totals.at;
    *results = (struct site_results){.run_s = (double)total->run_ns / (double)total->ranks / 1e9};
    int64_t count = profile->sites.count;
    struct site *sites = NEW(struct site, count);
    for (int64_t i = 0; i < count; i++)
        sites[i] = profile->sites.at[i];
    qsort(sites, (size_t)count, sizeof *sites, by_source);
    for (int64_t i = 0; i < count;) {
        struct site site = sites[i++];
        while (i < count && by_source(&site, &sites[i]) == 0)
            profile_add_sums(&site.sums, &sites[i++].sums, true);
        struct site_result *row = LIST_ADD(results->rows);
        *row = result_of(&site, total);
        row->operation = operation_of(&site, &results->pool);
        results->exposed_percent += row->exposed_percent;
        results->hideable_percent += 100 * (double)site.sums.hideable_ns / (double)total->run_ns;
    }
    free(sites);
    find_exchanges(results, total->ranks);
    if (results->rows.at)
        qsort(results->rows.at, (size_t)results->rows.count, sizeof *results->rows.at, by_exposure);
    LIST_EACH (row, results->rows)
        results->top +=
            results->top < TOP_MAX &&
            (results->top == 0 || row->exposed_percent >= TOP_SHARE * results->exposed_percent);
}

void sites_release(struct site_results *results)
{
    free(results->rows.at);
    text_release(&results->pool);
}

int64_t sites_cell_bytes(const struct site_result *site)
{
    return llround(fmin(fmax(site->bytes, 1), 1e15));
}

/* bench_nbc takes from a microsecond to a minute. */
int64_t sites_cell_compute_ns(const struct site_result *site)
{
    return 1000 * llround(fmin(fmax(site->window_us, 1), 60e6));
}

double sites_distance(const struct site_result *site, const char *operation, int64_t bytes,
                      double compute_us)
{
    /* Compute that is far shorter than the wait is as good as none. */
    double little_us = HIDEABLE_SHARE_MIN * 1e6 * site->exposed_s / site->calls + 1,
           size = (double)sites_cell_bytes(site) / fmax(1, (double)bytes),
           compute = fmax(site->window_us, little_us) / fmax(compute_us, little_us);
    return text_equal(site->operation, operation)
               ? fmax(fmax(size, 1 / size), fmax(compute, 1 / compute))
               : INFINITY;
}
