#include "comm/sampler.h"

#include "base/interrupt.h"

#include <sched.h>
#include <sys/param.h>

#define ATTEMPTS 3
#define LEAD_MIN_NS US
#define LEAD_MAX_NS SECOND

/* One rank's readings of its own clock during one sample. */
struct stamps {
    int64_t ready, start, posted, computed, end;
    int64_t polled; /* time in MPI_Test */
};

/* What the ranks reduce after a sample, each to its largest. */
enum {
    NOW,
    DELAY,
    MINUS_START,
    START,
    END,
    CALL,
    COMPUTE,
    POLL,
    WAIT,
    IN_MPI,
    LOST,
    WATCHED,
    PACE,
    STOP,
    SHARED
};

/* The work is fixed, whatever time it takes. Polling only cuts it in pieces. */
static void compute(struct sampler *sampler, const struct order *order, bool poll,
                    struct stamps *stamps)
{
    int64_t left = order->units;
    team_start(sampler->team, left);
    while (poll && left > order->poll_units) {
        team_work(sampler->team, order->poll_units);
        left -= order->poll_units;
        stamps->polled -= clock_now_ns();
        poll = !exchange_test(&sampler->exchange);
        stamps->polled += clock_now_ns();
    }
    team_work(sampler->team, left);
    team_join(sampler->team);
}

/* The timed code. It allocates nothing, prints nothing and opens nothing. */
static struct stamps time_sample(struct sampler *sampler, const struct order *order,
                                 enum sample_kind kind, int64_t start_ns)
{
    bool overlapped = kind == SAMPLE_OVERLAPPED, posts = overlapped || kind == SAMPLE_COMM;
    struct stamps stamps = {.ready = clock_now_ns()};
    while ((stamps.start = clock_now_ns()) < start_ns)
        if (sampler->yields)
            sched_yield();

    if (kind == SAMPLE_BLOCKING)
        exchange_block(&sampler->exchange);
    if (posts)
        exchange_post(&sampler->exchange);
    if (overlapped && sampler->progress)
        progress_hand_over(sampler->progress);
    stamps.posted = clock_now_ns();

    if (overlapped || kind == SAMPLE_COMP)
        compute(sampler, order, overlapped && sampler->polls, &stamps);
    stamps.computed = clock_now_ns();

    if (overlapped && sampler->progress)
        progress_take_back(sampler->progress);
    if (posts)
        exchange_wait(&sampler->exchange);
    stamps.end = clock_now_ns();
    return stamps;
}

/* Half as much again as the second longest of the recent delays: one hiccup does not slow the run.
 */
static int64_t lead_ns(const struct sampler *sampler)
{
    int64_t longest = 0, second = 0;
    for (int i = 0; i < SAMPLER_DELAYS; i++) {
        second = MAX(second, MIN(longest, sampler->delays_ns[i]));
        longest = MAX(longest, sampler->delays_ns[i]);
    }
    return sampler->crowded ? MIN(second, MS) : MIN(LEAD_MIN_NS + second + second / 2, LEAD_MAX_NS);
}

/* One sample from an agreed instant. A single reduction both gathers its result and sets the next
 * start. Returns whether every rank was on time. */
static bool attempt(struct sampler *sampler, const struct order *order, enum sample_kind kind,
                    struct stamps *stamps, int64_t most[SHARED])
{
    const struct clock_model *model = &sampler->clock.model;
    int64_t start_ns = sampler->agreed_ns + lead_ns(sampler);
    struct team_usage usage = {0};
    if (kind == SAMPLE_COMP)
        team_watch(sampler->team);
    else
        exchange_advance(&sampler->exchange);
    watchdog_mark(&sampler->watchdog, true);
    *stamps = time_sample(sampler, order, kind, clockfit_local_ns(model, start_ns));
    watchdog_mark(&sampler->watchdog, false);
    if (kind == SAMPLE_COMP) {
        usage = team_unwatch(sampler->team);
        pace_note(&sampler->pace, order->units, stamps->end - stamps->start);
    }

    most[DELAY] = clockfit_global_ns(model, stamps->ready) - sampler->agreed_ns;
    most[START] = clockfit_global_ns(model, stamps->start);
    most[MINUS_START] = -most[START];
    most[END] = clockfit_global_ns(model, stamps->end);
    most[CALL] = stamps->posted - stamps->start;
    most[COMPUTE] = stamps->computed - stamps->posted - stamps->polled;
    most[POLL] = stamps->polled;
    most[WAIT] = stamps->end - stamps->computed;
    most[IN_MPI] = most[CALL] + most[POLL] + most[WAIT];
    most[LOST] = usage.lost_ns;
    most[WATCHED] = usage.watched_ns;
    most[PACE] = pace_unit_ps(&sampler->pace);
    most[STOP] = interrupt_requested();
    most[NOW] = global_clock_now_ns(&sampler->clock);
    world_max(sampler->world, most, SHARED);
    sampler->agreed_ns = most[NOW];
    sampler->slowest_unit_ps = most[PACE];
    sampler->delays_ns[sampler->delay_count++ % SAMPLER_DELAYS] = most[DELAY];
    return most[START] - start_ns <= order->tolerance_ns;
}

static void keep_overlapped(const struct sampler *sampler, const struct stamps *stamps,
                            const int64_t most[SHARED], struct visit *visit, struct tally *tally)
{
    visit->call_ns = most[CALL];
    visit->compute_ns = most[COMPUTE];
    visit->poll_ns = most[POLL];
    visit->wait_ns = most[WAIT];
    visit->in_mpi_ns = most[IN_MPI];
    tally->overlapped_ns += stamps->end - stamps->start;
    tally->call_ns += stamps->posted - stamps->start;
    tally->wait_ns += stamps->end - stamps->computed;
    tally->last += clockfit_global_ns(&sampler->clock.model, stamps->end) == most[END];
}

void sampler_visit(struct sampler *sampler, const struct order *order, struct outcome *outcome,
                   struct tally *tally)
{
    struct visit *visit = &outcome->visit;
    visit->time_ns = sampler->agreed_ns;
    for (int64_t digit = 1000; digit > 0; digit /= 10) {
        if (order->kinds < digit)
            continue;
        enum sample_kind kind = (enum sample_kind)(order->kinds / digit % 10 - 1);
        struct stamps stamps;
        int64_t most[SHARED];
        /* A late attempt is dropped. The last is kept all the same, and its skew widens the
         * interval. */
        for (int tries = 1; !attempt(sampler, order, kind, &stamps, most); tries++) {
            visit->late++;
            if (tries == ATTEMPTS || sampler->crowded || most[NOW] > order->retry_until_ns)
                break;
        }
        /* From the earliest start to the latest end. */
        visit->sample_ns[kind] = most[END] + most[MINUS_START];
        if (kind == SAMPLE_OVERLAPPED || order->kinds < 10)
            visit->skew_ns = most[START] + most[MINUS_START];
        if (kind == SAMPLE_OVERLAPPED)
            keep_overlapped(sampler, &stamps, most, visit, tally);
        tally->comm_ns += kind == SAMPLE_COMM ? stamps.end - stamps.start : 0;
        tally->comp_ns += kind == SAMPLE_COMP ? stamps.end - stamps.start : 0;
        outcome->lost_ns = MAX(outcome->lost_ns, most[LOST]);
        outcome->watched_ns = MAX(outcome->watched_ns, most[WATCHED]);
        outcome->stop |= most[STOP];
    }
    tally->visits++;
    tally->units += order->units;
}

int64_t sampler_agree(struct sampler *sampler)
{
    sampler->agreed_ns = global_clock_now_ns(&sampler->clock);
    world_max(sampler->world, &sampler->agreed_ns, 1);
    return sampler->agreed_ns;
}
