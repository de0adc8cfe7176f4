#include "analysis/profile/partners.h"

#include "analysis/profile/matching.h"
#include "data/profile_sums.h"

#include <math.h>
#include <stdlib.h>

static int by_blamed(const void *left, const void *right)
{
    const struct blame *a = left, *b = right;
    return ORDER(a->site, b->site) ?: ORDER(a->rank, b->rank) ?: ORDER(a->other_site, b->other_site);
}

/* Adds up the blames from `*at` on that are alike, and moves on past them. */
static int64_t sum_alike(const struct blame **at, const struct blame *end, const double *scales)
{
    double ns = 0;
    for (const struct blame *first = *at; *at < end && by_blamed(first, *at) == 0; ++*at)
        ns += (*at)->ns * (1 + scales[first->site] * (*at)->stands_for);
    return llround(fmin(ns, 1e18));
}

static void name_partners(const struct blame *at, const struct blame *end, const double *scales,
                          struct profile *profile)
{
    while (at < end) {
        struct site *site = &profile->sites.at[at->site];
        struct partner partner = {at->rank, NONE, 0};
        for (int64_t most_ns = 0;
             at < end && site == &profile->sites.at[at->site] && at->rank == partner.rank;) {
            int64_t other = at->other_site, ns = sum_alike(&at, end, scales);
            partner.ns = profile_plus(partner.ns, ns);
            partner.site = ns > most_ns ? other : partner.site;
            most_ns = ns > most_ns ? ns : most_ns;
        }
        site->partner = partner.ns > site->partner.ns ? partner : site->partner;
        int64_t rank = matching_rank(profile, partner.rank);
        if (rank != NONE)
            profile->ranks.at[rank].caused_ns =
                profile_plus(profile->ranks.at[rank].caused_ns, partner.ns);
    }
}

/* A rank that was held up by a late partner of its own still tells of an uneven load. So only the
 * other causes are passed on. */
static void pass_on(const struct blame *at, const struct blame *end, const double *scales,
                    struct profile *profile)
{
    for (int64_t most_ns = 0; at < end;) {
        struct site *site = &profile->sites.at[at->site],
                    *source = &profile->sites.at[at->other_site];
        const struct causes *causes = &source->sums.causes;
        int64_t ns = llround((double)sum_alike(&at, end, scales) *
                             ((double)causes->busy_ns + (double)causes->transfer_ns) /
                             fmax(1, (double)profile_exposed_ns(&source->sums)));
        most_ns = site->inherited_ns ? most_ns : 0;
        site->inherited_site = ns > most_ns ? source - profile->sites.at : site->inherited_site;
        most_ns = ns > most_ns ? ns : most_ns;
        site->inherited_ns = profile_plus(site->inherited_ns, ns);
        source->passed_on_ns = profile_plus(source->passed_on_ns, ns);
    }
}

void partners_name(struct partners *partners, const double *scales, struct profile *profile)
{
    struct blame *waited_for = partners->waited_for.at, *held_up = partners->held_up.at;
    LIST_SORT(partners->waited_for, by_blamed);
    LIST_SORT(partners->held_up, by_blamed);
    if (waited_for)
        name_partners(waited_for, waited_for + partners->waited_for.count, scales, profile);
    if (held_up)
        pass_on(held_up, held_up + partners->held_up.count, scales, profile);
    free(waited_for);
    free(held_up);
    *partners = (struct partners){0};
}
