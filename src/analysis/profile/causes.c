#include "analysis/profile/causes.h"

#include "analysis/profile/exchange_causes.h"
#include "analysis/profile/partners.h"
#include "data/profile_sums.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* The ends of a message weigh it a little differently. One that passes this many times the
 * threshold at one end has passed the threshold at the other. */
#define THRESHOLD_MARGIN 2

/* With fewer samples than this, the causes of the other calls would be a guess. */
#define SAMPLES_MIN 10

/* The samples' own time, and that of the calls which they stand for. */
struct tally {
    double own[WAIT_CAUSES], others[WAIT_CAUSES];
    int64_t standing; /* samples that stand for others */
};

struct estimator {
    struct profile *profile;
    struct tally *sites, *ranks;
    struct partners partners;
};

static void add_time(struct estimator *estimator, const struct call_sample *sample, int64_t rank,
                     int64_t ns, const struct cause_shares *shares, double stands_for)
{
    struct tally *tallies[] = {&estimator->sites[sample->site], &estimator->ranks[rank]};
    for (int cause = 0; ns > 0 && cause < WAIT_CAUSES; cause++) {
        double part = (double)ns * shares->of[cause];
        for (size_t i = 0; i < COUNT_OF(tallies); i++) {
            tallies[i]->own[cause] += part;
            tallies[i]->others[cause] += part * stands_for;
        }
        if (cause > WAIT_BUSY || part <= 0 || shares->partner[cause] == NONE)
            continue;
        const struct call_sample *partner = &estimator->profile->samples.at[shares->partner[cause]];
        *LIST_ADD(estimator->partners.waited_for) =
            (struct blame){(int32_t)sample->site, (int32_t)partner->rank, (int32_t)partner->site,
                           (float)part, (float)stands_for};
        if (cause == WAIT_LATE && shares->inherited > 0)
            *LIST_ADD(estimator->partners.held_up) =
                (struct blame){(int32_t)sample->site, 0, (int32_t)partner->held_up_site,
                               (float)((double)ns * shares->inherited), (float)stands_for};
    }
}

/* A sample that had one chance in n stands for n - 1 other calls. */
static void add_exchange(struct estimator *estimator, const struct exchange *exchange)
{
    const struct profile *profile = estimator->profile;
    const struct call_sample *first = &profile->samples.at[exchange->first];
    double threshold_ns = THRESHOLD_MARGIN * (double)profile->totals.at->threshold_ns,
           stands_for = fmax(0, threshold_ns / fmax(1, (double)first->weight_ns) - 1);
    int64_t rank = matching_rank(profile, first->rank);
    if ((double)first->priority_ns <= threshold_ns || rank == NONE)
        return;
    struct cause_shares wait = exchange_causes_of_wait(exchange),
                        polls = exchange_causes_of_polls(exchange);
    for (int64_t i = exchange->first; i < exchange->end; i++) {
        const struct call_sample *sample = &profile->samples.at[i];
        struct cause_shares post = exchange_causes_of_post(exchange, i);
        add_time(estimator, sample, rank, sample->posting_ns, &post, stands_for);
        add_time(estimator, sample, rank, sample->polled_ns, &polls, stands_for);
        add_time(estimator, sample, rank, sample->share_ns, &wait, stands_for);
        estimator->sites[sample->site].standing += stands_for > 0;
    }
    estimator->ranks[rank].standing += stands_for > 0;
}

static double sum_of(const double *times)
{
    return times[WAIT_LATE] + times[WAIT_BUSY] + times[WAIT_TRANSFER] + times[WAIT_UNKNOWN];
}

/* The exposed time is exact, and only its shares are estimated. Returns the factor from the time of
 * the calls that the samples stand for to that which was really left. */
static double share_out(const struct tally *tally, int64_t exposed_ns, struct causes *causes)
{
    int64_t *const parts[] = {&causes->late_ns, &causes->busy_ns, &causes->transfer_ns},
                   open_ns = exposed_ns - MIN(causes->unknown_ns, exposed_ns);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        open_ns -= *parts[i] = MIN(*parts[i], open_ns);
    double left_ns = fmax(0, (double)open_ns - sum_of(tally->own));
    double scale = tally->standing >= SAMPLES_MIN && sum_of(tally->others) > 0
                       ? left_ns / sum_of(tally->others)
                       : 0;
    causes->unknown_ns = exposed_ns;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t ns = llround(fmin(tally->own[i] + scale * tally->others[i], 1e18));
        open_ns -= ns = MIN(ns, open_ns);
        causes->unknown_ns -= *parts[i] += ns;
    }
    return scale;
}

static void add_finalize_wait(struct estimator *estimator, struct profile_rank *rank,
                              const struct profile_rank *last, int64_t ns)
{
    struct site *site = &estimator->profile->sites.at[rank->finalize_site];
    struct site_ranks one = profile_one_rank(rank->index, ns);
    const struct causes late = {.late_ns = ns};
    profile_add_sums(&site->sums, &(struct site_sums){.completion_ns = ns, .causes = late});
    if (text_equal(site->call, "MPI_Finalize"))
        profile_add_ranks(&site->ranks, &one);
    profile_add_causes(&rank->causes, &late);
    rank->exposed_ns = profile_plus(rank->exposed_ns, ns);
    rank->run_ns = profile_plus(rank->run_ns, ns);
    *LIST_ADD(estimator->partners.waited_for) =
        (struct blame){(int32_t)rank->finalize_site, (int32_t)last->index,
                       (int32_t)last->finalize_site, (float)ns, 0};
}

/* A rank waits in MPI_Finalize until the last has come. The rest of that call is the library
 * shutting down. Where the clocks cannot tell who came last, it is the one whose call was shortest.
 */
static void add_finalize(struct estimator *estimator, bool by_clock)
{
    struct profile *profile = estimator->profile;
    const struct profile_rank *last = NULL;
    LIST_EACH (rank, profile->ranks) {
        if (rank->finalize_site == NONE)
            continue;
        struct site *site = &profile->sites.at[rank->finalize_site];
        if (text_equal(site->call, "MPI_Finalize")) /* and not the site past the limit */
            site->ranks = (struct site_ranks){0};
        if (!last || (by_clock ? rank->finalize_from_ns > last->finalize_from_ns
                               : rank->finalize_ns < last->finalize_ns))
            last = rank;
    }
    LIST_EACH (rank, profile->ranks)
        if (last && rank->finalize_site != NONE)
            add_finalize_wait(
                estimator, rank, last,
                by_clock ? MIN(rank->finalize_ns, last->finalize_from_ns - rank->finalize_from_ns)
                         : rank->finalize_ns - last->finalize_ns);
}

void causes_find(struct profile *profile)
{
    struct estimator estimator = {profile, NEW(struct tally, profile->sites.count),
                                  .ranks = NEW(struct tally, profile->ranks.count)};
    struct profile_total *total = profile->totals.at;
    struct matching matching = matching_find(profile);
    for (int64_t first = 0, end; first < profile->samples.count; first = end) {
        end = matching_exchange_end(profile, first);
        add_exchange(&estimator, &(struct exchange){profile, matching.matches, first, end});
    }
    free(matching.matches);
    double *scales = NEW(double, profile->sites.count), estimated_ns = 0;
    for (int64_t i = 0; i < profile->sites.count; i++) {
        struct site_sums *sums = &profile->sites.at[i].sums;
        scales[i] = share_out(&estimator.sites[i], profile_exposed_ns(sums), &sums->causes);
        estimated_ns += scales[i] * sum_of(estimator.sites[i].others);
    }
    total->estimated_ns = llround(fmin(estimated_ns, 1e18));
    int64_t passed = 0;
    LIST_EACH (window, profile->windows)
        passed += window->to != NONE;
    LIST_EACH (rank, profile->ranks) {
        share_out(&estimator.ranks[rank - profile->ranks.at], rank->exposed_ns, &rank->causes);
        passed += rank->finalize_site != NONE;
    }
    total->state = passed >= profile->ranks.count ? PROFILE_COMPLETE : PROFILE_INCOMPLETE;
    add_finalize(&estimator, matching.wall_clocks_fit);
    partners_name(&estimator.partners, scales, profile);
    profile_count_ranks(profile);
    profile->samples.count = 0;
    free(estimator.sites);
    free(estimator.ranks);
    free(scales);
}
