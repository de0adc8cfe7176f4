#include "analysis/profile/exchange_causes.h"

#include <math.h>

static double overlap(double from, double to, double other_from, double other_to)
{
    return fmax(0, fmin(to, other_to) - fmax(from, other_from));
}

/* How much of a stretch the partner spent outside MPI, between its post and its wait. Times count
 * from the partner's post. Of its pauses only the longest is known; the others are taken as evenly
 * spread. A pause that outlasts the wait did not hold it up: the partner was done. */
static double busy_ns(const struct call_sample *partner, double from, double to, double done)
{
    double pause_from = (double)partner->pause_from_ns, pause_to = (double)partner->pause_to_ns,
           pause = pause_to - pause_from, in_pause = overlap(from, to, pause_from, pause_to),
           rest = (double)partner->wait_ns - pause,
           share = rest > 0 ? ((double)partner->outside_ns - pause) / rest : 0;
    return (pause_to <= done ? in_pause : 0) +
           fmin(1, fmax(0, share)) *
               fmax(0, overlap(from, to, 0, (double)partner->wait_ns) - in_pause);
}

/* When that sample was posted, after the exchange's first. */
static double posted(const struct exchange *exchange, int64_t sample)
{
    const struct call_sample *samples = exchange->profile->samples.at;
    return (double)(samples[sample].posted_ns - samples[exchange->first].posted_ns);
}

static double error_between(const struct exchange *exchange, int64_t own, int32_t other)
{
    const struct clock_shift *a = &exchange->matches[own].shift,
                             *b = other == NONE ? a : &exchange->matches[other].shift;
    return fmax(a->error_ns, b->error_ns);
}

static double longest_busy_ns(const struct exchange *exchange, double from, double to, double done,
                              int32_t *partner)
{
    double longest = 0;
    for (int64_t i = exchange->first; i < exchange->end; i++)
        for (int k = 0; k < 2; k++) {
            int32_t other = exchange->matches[i].busy[k];
            if (other == NONE)
                continue;
            double at = posted(exchange, i) +
                        matching_posted_after(exchange->profile, exchange->matches, i, other),
                   ns = busy_ns(&exchange->profile->samples.at[other], from - at, to - at,
                                done - at);
            *partner = ns > longest ? other : *partner;
            longest = fmax(longest, ns);
        }
    return longest;
}

/* The stretch counts from the first sample's post. Partners that come after `done` are not blamed.
 */
static struct cause_shares causes_of(const struct exchange *exchange, double from, double to,
                                     double done)
{
    const struct call_sample *samples = exchange->profile->samples.at;
    struct cause_shares shares = {.partner = {NONE, NONE}};
    double late_until = from, held_up = 0, error = 0;
    bool whole = true;
    to = fmax(to, from + 1);
    for (int64_t i = exchange->first; i < exchange->end; i++) {
        const struct match *match = &exchange->matches[i];
        double until = posted(exchange, i) + match->late_until_ns;
        if (match->late != NONE && until > late_until && until <= done) {
            late_until = until;
            held_up = (double)(samples[match->late].held_up_ns - samples[i].held_up_ns);
            shares.partner[WAIT_LATE] = match->late;
        }
        whole &= match->whole || !samples[i].needed;
        error = fmax(error, error_between(exchange, i, match->late));
    }
    late_until = fmin(late_until, to);
    /* A partner that is not known may have been late for all the rest. */
    double busy = whole
                      ? longest_busy_ns(exchange, late_until, to, done, &shares.partner[WAIT_BUSY])
                      : 0,
           length = fmax(to - from, 1), sure = fmax(0, 1 - error / length);
    shares.of[WAIT_LATE] = sure * (late_until - from) / length;
    shares.inherited = fmin(shares.of[WAIT_LATE], fmax(0, held_up) / length);
    shares.of[WAIT_BUSY] = sure * busy / length;
    shares.of[WAIT_TRANSFER] = whole ? sure * fmax(0, to - late_until - busy) / length : 0;
    shares.of[WAIT_UNKNOWN] =
        fmax(0, 1 - shares.of[WAIT_LATE] - shares.of[WAIT_BUSY] - shares.of[WAIT_TRANSFER]);
    return shares;
}

struct cause_shares exchange_causes_of_wait(const struct exchange *exchange)
{
    const struct call_sample *first = &exchange->profile->samples.at[exchange->first];
    return causes_of(exchange, (double)first->wait_ns, (double)first->done_ns,
                     (double)first->done_ns);
}

/* They are taken as evenly spread from the post to the wait. */
struct cause_shares exchange_causes_of_polls(const struct exchange *exchange)
{
    const struct call_sample *first = &exchange->profile->samples.at[exchange->first];
    return causes_of(exchange, 0, (double)first->wait_ns,
                     fmax((double)first->wait_ns, (double)first->done_ns));
}

/* A post should not wait for anybody, but some do. */
struct cause_shares exchange_causes_of_post(const struct exchange *exchange, int64_t sample)
{
    struct exchange alone = {exchange->profile, exchange->matches, sample, sample + 1};
    double length = (double)exchange->profile->samples.at[sample].posting_ns;
    return causes_of(&alone, 0, length, length);
}
