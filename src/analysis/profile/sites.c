#include "analysis/profile/sites.h"

#include "analysis/profile/places.h"
#include "analysis/profile/site_cells.h"
#include "analysis/profile/site_groups.h"
#include "base/map.h"
#include "data/profile_sums.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static int by_exposure(const void *left, const void *right)
{
    const struct site_result *a = left, *b = right;
    return ORDER(b->exposed_percent, a->exposed_percent) ?: strcmp(a->path, b->path) ?: strcmp(a->site.call, b->site.call) ?: ORDER(a->first_site, b->first_site);
}

static void work_out(struct site_result *row, const struct profile_total *total)
{
    const struct site *site = &row->site;
    const struct site_sums *sums = &site->sums;
    const int64_t causes_ns[] = {sums->causes.late_ns, sums->causes.busy_ns,
                                 sums->causes.transfer_ns, sums->causes.unknown_ns};
    double ranks = (double)site->ranks.count, exposed_ns = (double)profile_exposed_ns(sums),
           percent = 100 / fmax(1, (double)total->run_ns), s = 1e-9 / ranks;
    bool posts =
        text_equal(site->kind, SITE_NONBLOCKING) || text_equal(site->kind, SITE_PERSISTENT);
    row->calls = (double)sums->calls / ranks;
    row->bytes = sums->sized ? round((double)sums->bytes / (double)sums->sized) : NAN;
    row->window_us = sums->completed ? (double)sums->window_ns / (double)sums->completed / 1e3 : 0;
    row->post_s = s * (double)sums->post_ns;
    row->completion_s = s * (double)sums->completion_ns;
    row->exposed_s = s * exposed_ns;
    row->hideable_s = s * (double)sums->hideable_ns;
    row->exposed_percent = percent * exposed_ns;
    for (int cause = 0; cause < WAIT_CAUSES; cause++) {
        row->cause_s[cause] = s * (double)causes_ns[cause];
        row->percent[cause] = percent * (double)causes_ns[cause];
    }
    row->inherited_percent = percent * (double)site->inherited_ns;
    row->passed_on_percent = percent * (double)site->passed_on_ns;
    row->partner_share = (double)site->partner.ns /
                         fmax(1, (double)causes_ns[WAIT_LATE] + (double)causes_ns[WAIT_BUSY]);
    row->rank_share = ranks / fmax(1, (double)total->ranks);
    row->class = !posts ? SITE_BLOCKS
                 : (double)sums->hideable_ns < SITES_HIDEABLE_SHARE_MIN * exposed_ns &&
                         (double)sums->window_ns < exposed_ns
                     ? SITE_HAS_NO_COMPUTE
                     : SITE_WAITS_BESIDE_COMPUTE;
}

static const char *communicator_of(const struct profile *profile, const struct site *site,
                                   struct pool *pool)
{
    int64_t made = places_own_frame(profile, site->communicator_path);
    return made == NONE ? site->communicator
                        : text_format(pool, "%s at %s", site->communicator,
                                      places_name(pool, profile, made));
}

/* The two are one line of the source. A compiler makes several calls of one, as when it unrolls a
 * loop, or makes a copy of it for some of the ranks. */
static void fold(struct site *site, const struct site *same)
{
    struct site_ranks *ranks = &site->ranks;
    if (ranks->bits && !(ranks->bits & same->ranks.bits)) {
        profile_add_ranks(ranks, &same->ranks);
    } else {
        ranks->bits |= same->ranks.bits;
        ranks->count =
            MAX(MAX(ranks->count, same->ranks.count), __builtin_popcountll((uint64_t)ranks->bits));
        ranks->exposed.least_ns =
            profile_plus(ranks->exposed.least_ns, same->ranks.exposed.least_ns);
        ranks->exposed.most_ns = profile_plus(ranks->exposed.most_ns, same->ranks.exposed.most_ns);
    }
    profile_add_sums(&site->sums, &same->sums);
    if (same->partner.rank == site->partner.rank)
        site->partner.ns = profile_plus(site->partner.ns, same->partner.ns);
    else if (same->partner.ns > site->partner.ns)
        site->partner = same->partner;
    if (same->inherited_ns > site->inherited_ns)
        site->inherited_site = same->inherited_site;
    site->inherited_ns = profile_plus(site->inherited_ns, same->inherited_ns);
    site->passed_on_ns = profile_plus(site->passed_on_ns, same->passed_on_ns);
}

/* Returns, for each site, the first of its row. */
static int64_t *add_rows(struct profile *profile, struct site_results *results)
{
    int64_t *firsts = NEW(int64_t, profile->sites.count);
    struct map known = {0};
    for (int64_t i = 0; i < profile->sites.count; i++) {
        const struct site *site = &profile->sites.at[i];
        firsts[i] = i;
        if (!site->sums.calls)
            continue;
        struct site_result row = {*site, .path = places_path(&results->pool, profile, site->path),
                                  .communicator = communicator_of(profile, site, &results->pool),
                                  .first_site = i};
        const struct frame *frame = site->path == NONE ? NULL : &profile->frames.at[site->path];
        uint64_t key = map_key(text_hash(row.path), text_hash(site->call));
        key =
            map_key(map_key(key, text_hash(row.communicator)), (uint64_t)site->communicator_ranks);
        key = map_key(map_key(key, (uint64_t)site->size_class), !frame ? 0
                                                                : frame->line == NONE
                                                                    ? (uint64_t)frame->offset
                                                                    : text_hash(frame->file));
        int64_t *after = list_or_exit(MAP_ADD(int64_t, &known, key));
        if (*after) {
            fold(&results->rows.at[*after - 1].site, site);
            firsts[i] = results->rows.at[*after - 1].first_site;
            profile_join_exchanges(profile, i, firsts[i]);
        } else {
            *LIST_ADD(results->rows) = row;
            *after = results->rows.count;
        }
    }
    free(known.at);
    return firsts;
}

/* A place that is reached on several paths is shown with its caller. */
static void name_rows(const struct profile *profile, struct site_results *results)
{
    struct callers {
        uint64_t first;
        bool several;
    };
    struct map places = {0};
    for (int pass = 0; pass < 2; pass++)
        LIST_EACH (row, results->rows) {
            const char *plain = places_describe(&results->pool, profile, row->site.path, false),
                       *full = places_describe(&results->pool, profile, row->site.path, true);
            struct callers *callers =
                list_or_exit(MAP_ADD(struct callers, &places, text_hash(plain)));
            callers->first = callers->first ?: text_hash(full);
            callers->several |= callers->first != text_hash(full);
            row->name = !text_starts(row->site.call, "MPI_") ? "other sites"
                        : callers->several                   ? full
                                                             : plain;
        }
    free(places.at);
}

/* The rows are in their last order. */
static void link_rows(const struct profile *profile, const int64_t *firsts,
                      struct site_results *results)
{
    const struct site_result **rows = NEW(const struct site_result *, profile->sites.count);
    LIST_EACH (row, results->rows)
        rows[row->first_site] = row;
    LIST_EACH (row, results->rows) {
        const struct site *site = &row->site;
        row->partner = site->partner.site == NONE ? NULL : rows[firsts[site->partner.site]];
        row->source = site->inherited_site == NONE ? NULL : rows[firsts[site->inherited_site]];
    }
    free(rows);
}

void sites_build(struct profile *profile, struct site_results *results)
{
    const struct profile_total *total = profile->totals.at;
    *results =
        (struct site_results){.run_s = (double)total->run_ns / fmax(1, (double)total->ranks) / 1e9};
    int64_t *firsts = add_rows(profile, results);
    LIST_EACH (row, results->rows) {
        work_out(row, total);
        results->exposed_percent += row->exposed_percent;
    }
    site_cells_choose(results, total->ranks);
    name_rows(profile, results);
    LIST_SORT(results->rows, by_exposure);
    link_rows(profile, firsts, results);
    site_groups_number(profile, results);
    free(firsts);
    LIST_EACH (row, results->rows)
        results->top += sites_is_top(results->top, row->exposed_percent, results->exposed_percent);
}

void sites_release(struct site_results *results)
{
    free(results->rows.at);
    text_release(&results->pool);
}
