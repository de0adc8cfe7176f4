#include "analysis/profile/matching.h"

#include "base/map.h"

#include <math.h>
#include <stdlib.h>

struct keyed {
    int64_t key;
    int32_t sample;
    int32_t host;
    float bytes; /* of its exchange */
    bool one_peer;
};

struct timed {
    double ns;
    int32_t sample;
};

struct matcher {
    const struct profile *profile;
    struct match *matches;
    int64_t origin_ns; /* doubles keep their nanoseconds for 100 days from it */
    double *started;   /* for each host */
    int32_t hosts;
    LIST(struct timed) posts, pauses; /* of one key's ends */
};

int64_t matching_rank(const struct profile *profile, int64_t index)
{
    int64_t low = 0, high = profile->ranks.count;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        *(profile->ranks.at[middle].index < index ? &low : &high) =
            middle + (profile->ranks.at[middle].index < index);
    }
    return low < profile->ranks.count && profile->ranks.at[low].index == index ? low : NONE;
}

int64_t matching_exchange_end(const struct profile *profile, int64_t first)
{
    const struct call_sample *samples = profile->samples.at;
    int64_t end = first + 1;
    while (end < profile->samples.count && samples[end].exchange == samples[first].exchange &&
           samples[end].rank == samples[first].rank)
        end++;
    return end;
}

/* Returns each rank's host. */
static int32_t *number_hosts(struct matcher *matcher)
{
    const struct profile *profile = matcher->profile;
    int32_t *hosts = NEW(int32_t, profile->ranks.count);
    struct map known = {0};
    matcher->started = NEW(double, profile->ranks.count);
    for (int64_t i = 0; i < profile->ranks.count; i++) {
        int32_t *after =
            list_or_exit(MAP_ADD(int32_t, &known, text_hash(profile->ranks.at[i].host)));
        double started = (double)(profile->ranks.at[i].started_ns - matcher->origin_ns);
        bool is_new = !*after;
        *after = is_new ? ++matcher->hosts : *after;
        hosts[i] = *after - 1;
        matcher->started[hosts[i]] = is_new ? started : fmin(matcher->started[hosts[i]], started);
    }
    free(known.at);
    return hosts;
}

static int by_key(const void *left, const void *right)
{
    const struct keyed *a = left, *b = right;
    return ORDER(a->key, b->key) ?: ORDER(a->sample, b->sample);
}

static struct keyed *sort_by_key(struct matcher *matcher)
{
    const struct profile *profile = matcher->profile;
    const struct call_sample *samples = profile->samples.at;
    int32_t *hosts = number_hosts(matcher);
    struct keyed *keyed = NEW(struct keyed, profile->samples.count);
    for (int64_t first = 0, end; first < profile->samples.count; first = end) {
        end = matching_exchange_end(profile, first);
        int64_t rank = matching_rank(profile, samples[first].rank), needed = 0;
        float bytes = 0;
        /* Below the threshold, some of an exchange's ends may be missing. */
        bool whole = samples[first].priority_ns > profile->totals.at->threshold_ns;
        for (int64_t i = first; i < end; i++) {
            needed += samples[i].needed != 0;
            bytes += (float)profile->sites.at[samples[i].site].sums.bytes_max *
                     (float)(samples[i].members - 1);
        }
        for (int64_t i = first; i < end; i++)
            keyed[i] = (struct keyed){samples[i].key, (int32_t)i, rank == NONE ? 0 : hosts[rank],
                                      bytes, whole && needed == 1};
    }
    free(hosts);
    qsort(keyed, (size_t)profile->samples.count, sizeof *keyed, by_key);
    return keyed;
}

/* The end that most of the others depend on, or that depends on most of them: a sender, or a root.
 */
static const struct keyed *reference_of(const struct matcher *matcher, const struct keyed *ends,
                                        int64_t count)
{
    const struct keyed *first[2] = {NULL, NULL};
    int64_t counts[2] = {0, 0};
    for (const struct keyed *end = ends; end < ends + count; end++) {
        int64_t role = matcher->profile->samples.at[end->sample].role;
        if ((role == ROLE_GIVES || role == ROLE_NEEDS) && counts[role == ROLE_NEEDS]++ == 0)
            first[role == ROLE_NEEDS] = end;
    }
    return counts[0] == 1 ? first[0] : counts[1] == 1 ? first[1] : ends;
}

static struct clock_end clock_end_of(const struct matcher *matcher, const struct keyed *end)
{
    const struct call_sample *sample = &matcher->profile->samples.at[end->sample];
    double posted = (double)(sample->posted_ns - matcher->origin_ns);
    return (struct clock_end){end->host,
                              posted,
                              posted + (double)sample->wait_ns,
                              sample->done_ns == NONE ? NAN : posted + (double)sample->done_ns,
                              (double)sample->outside_ns,
                              end->bytes,
                              sample->role & ROLE_GIVES,
                              sample->role & ROLE_NEEDS,
                              sample->needed,
                              end->one_peer};
}

static void add_to_clocks(struct matcher *matcher, const struct keyed *ends, int64_t count,
                          struct clocks *clocks)
{
    struct clock_end reference = clock_end_of(matcher, reference_of(matcher, ends, count));
    for (const struct keyed *end = ends; end < ends + count; end++)
        if (end->host != reference.host) {
            struct clock_end own = clock_end_of(matcher, end);
            clocks_add(clocks, &own, &reference, &matcher->matches[end->sample].shift);
        }
}

static int by_time(const void *left, const void *right)
{
    return ORDER(((const struct timed *)left)->ns, ((const struct timed *)right)->ns);
}

/* The position of the first that is later than `ns`. */
static int64_t first_after(const struct timed *times, int64_t count, double ns)
{
    int64_t low = 0, high = count;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        *(times[middle].ns <= ns ? &low : &high) = middle + (times[middle].ns <= ns);
    }
    return low;
}

/* From `position` on in that direction, the first that is another rank's. */
static int32_t other_than(const struct matcher *matcher, const struct timed *times,
                          int64_t position, int step, int32_t own)
{
    const struct call_sample *samples = matcher->profile->samples.at;
    for (int tries = 0; tries < 2 && position >= 0 && position < matcher->posts.count;
         tries++, position += step)
        if (times[position].sample != own &&
            !(samples[own].role & ROLE_PROBE &&
              samples[times[position].sample].rank == samples[own].rank))
            return times[position].sample;
    return NONE;
}

/* A rank that completes before another has posted, or has come back to MPI, did not wait for that
 * one. */
static void choose_partners(struct matcher *matcher, int32_t own, int32_t reference)
{
    const struct profile *profile = matcher->profile;
    const struct call_sample *sample = &profile->samples.at[own];
    struct match *match = &matcher->matches[own];
    int64_t count = matcher->posts.count;
    double done =
        matching_posted_after(profile, matcher->matches, reference, own) + (double)sample->done_ns;
    bool needs_all =
        sample->role & ROLE_NEEDS && (sample->members == 2 || sample->role & ROLE_GIVES);
    int64_t posts = needs_all ? count : first_after(matcher->posts.at, count, done),
            pauses = first_after(matcher->pauses.at, count, done);
    match->late = other_than(matcher, matcher->posts.at, posts - 1, -1, own);
    match->busy[0] = other_than(matcher, matcher->pauses.at, pauses - 1, -1, own);
    match->busy[1] = other_than(matcher, matcher->pauses.at, pauses, 1, own);
    if (match->late == NONE)
        return;
    match->late_until_ns = matching_posted_after(profile, matcher->matches, own, match->late);
    /* Among many ranks, some will come a little after a late root. */
    if (sample->role == ROLE_NEEDS && own != reference &&
        2 * matching_posted_after(profile, matcher->matches, own, reference) >=
            match->late_until_ns + (double)sample->wait_ns)
        match->late = reference;
}

static void match_ends(struct matcher *matcher, const struct keyed *ends, int64_t count)
{
    const struct call_sample *samples = matcher->profile->samples.at;
    int32_t reference = reference_of(matcher, ends, count)->sample;
    int64_t freed = 0;
    matcher->posts.count = matcher->pauses.count = 0;
    for (const struct keyed *end = ends; end < ends + count; end++) {
        const struct call_sample *sample = &samples[end->sample];
        if (sample->role & ROLE_PROBE)
            continue;
        double posted =
            matching_posted_after(matcher->profile, matcher->matches, reference, end->sample);
        *LIST_ADD(matcher->posts) = (struct timed){posted, end->sample};
        *LIST_ADD(matcher->pauses) =
            (struct timed){posted + (double)sample->pause_to_ns, end->sample};
        freed += sample->done_ns == NONE;
    }
    if (matcher->posts.count == 0 || matcher->posts.count > samples[reference].members)
        return;
    LIST_SORT(matcher->posts, by_time);
    LIST_SORT(matcher->pauses, by_time);
    for (const struct keyed *end = ends; end < ends + count; end++) {
        const struct call_sample *sample = &samples[end->sample];
        struct match *match = &matcher->matches[end->sample];
        choose_partners(matcher, end->sample, reference);
        match->whole = freed == (sample->done_ns == NONE) &&
                       (sample->role & ROLE_PROBE ? match->late != NONE
                                                  : matcher->posts.count == sample->members);
    }
}

static int64_t key_end(const struct keyed *keyed, int64_t first, int64_t count)
{
    int64_t end = first + 1;
    while (end < count && keyed[end].key == keyed[first].key)
        end++;
    return end;
}

struct matching matching_find(const struct profile *profile)
{
    int64_t count = profile->samples.count;
    struct matcher matcher = {profile, NEW(struct match, count),
                              .origin_ns =
                                  profile->ranks.count ? profile->ranks.at->started_ns : 0};
    for (int64_t i = 0; i < count; i++)
        matcher.matches[i] = (struct match){.late = NONE, .busy = {NONE, NONE}};
    struct keyed *keyed = sort_by_key(&matcher);
    struct clocks clocks = {0};
    for (int64_t first = 0, end; first < count; first = end) {
        end = key_end(keyed, first, count);
        add_to_clocks(&matcher, keyed + first, end - first, &clocks);
    }
    bool fit = clocks_solve(&clocks, matcher.started, matcher.hosts);
    for (int64_t first = 0, end; first < count; first = end) {
        end = key_end(keyed, first, count);
        match_ends(&matcher, keyed + first, end - first);
    }
    free(keyed);
    free(matcher.started);
    free(matcher.posts.at);
    free(matcher.pauses.at);
    return (struct matching){matcher.matches, fit};
}
