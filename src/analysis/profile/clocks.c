/* An offset is the clock of the host with the higher number, less that of the other. */
#include "analysis/profile/clocks.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Two clocks that NTP slews at its fastest, in opposite directions. */
#define DRIFT 1e-3

/* Data may still be on their way when their sender is done: on a slow link, of 50 Mbit/s. */
#define LATENCY_NS 25e3
#define NS_PER_BYTE 160.0

/* A shorter call may only have copied what had long been there. */
#define WAITED_MIN_NS 100e3

/* MPI_Init ends with something like a barrier. Wall clocks are wrong if they say otherwise by more
 * than this. */
#define START_SKEW_NS 20e6

/* Another event's estimate replaces an event's own if it is so many times as sharp. */
#define SHARPER 4

/* A guide is set beside those of so many events before it, and as many after. */
enum { NEIGHBOURS = 8 };

/* A rank that waits returns at about the time that its partner does. */
struct guide {
    double offset;
    float below, above; /* from there to its neighbours' quartiles, and a latency beyond */
    float width;        /* of the offsets that would fit as well; infinite when there is no guide */
    float doubt; /* how long a partner that did not wait was outside MPI, and may have been done */
};

struct clock_event {
    int32_t first, second; /* the hosts */
    double time;
    double low, high; /* nothing arrives before it is sent */
    struct guide guide;
    float objection; /* the wait, if it does not fit an offset of 0; its sign is the guide's */
    float waited;
    bool flipped; /* the shift is the first host's */
    struct clock_shift *shift;
};

static bool has_waited(const struct clock_end *end, const struct clock_end *other)
{
    double wait = end->done - end->wait, others = other->done - other->wait;
    bool meet = end->gives && other->needs && end->outside == 0 && other->outside == 0;
    return end->needs && other->gives && end->needed && end->one_peer &&
           (meet ? wait >= others : wait >= WAITED_MIN_NS && wait >= others / 2);
}

static void add_guide(struct clock_event *event, const struct clock_end *first,
                      const struct clock_end *second)
{
    bool second_waited = has_waited(second, first);
    if (!second_waited && !has_waited(first, second))
        return;
    const struct clock_end *waiter = second_waited ? second : first,
                           *partner = second_waited ? first : second;
    double flight = LATENCY_NS + NS_PER_BYTE * waiter->bytes + partner->done - partner->wait;
    float latency = (float)fmin(LATENCY_NS, partner->done - partner->wait);
    event->guide =
        (struct guide){second->done - first->done, -latency, latency,
                       (float)(partner->done - partner->posted + flight),
                       partner->done - partner->wait < WAITED_MIN_NS ? (float)partner->outside : 0};
    if (waiter->done > partner->done + flight)
        event->objection = (float)(waiter->done - waiter->wait) * (second_waited ? 1.0F : -1.0F);
}

void clocks_add(struct clocks *clocks, const struct clock_end *end, const struct clock_end *other,
                struct clock_shift *shift)
{
    bool flipped = end->host < other->host;
    const struct clock_end *first = flipped ? end : other, *second = flipped ? other : end;
    struct clock_event *event = LIST_ADD(clocks->events);
    *event = (struct clock_event){
        first->host,
        second->host,
        fmax(first->done, first->posted),
        .low = fmax(-INFINITY, first->needs && second->gives ? second->posted - first->done : NAN),
        .high = fmin(INFINITY, second->needs && first->gives ? second->done - first->posted : NAN),
        .guide.width = INFINITY,
        .waited = (float)fmax(end->needed ? end->done - end->wait : 0,
                              other->needed ? other->done - other->wait : 0),
        .flipped = flipped,
        .shift = shift,
    };
    add_guide(event, first, second);
}

static int by_hosts_and_time(const void *left, const void *right)
{
    const struct clock_event *a = left, *b = right;
    return ORDER(a->first, b->first) ?: ORDER(a->second, b->second) ?: ORDER(a->time, b->time);
}

/* A call may be slow by chance, so objections count only if they hold most of the waiting. Those
 * in both directions cancel: they tell of a slow link. */
static bool wall_clocks_fit(const struct clock_event *events, int64_t count, const double *started)
{
    double waited = 0, objection = 0;
    for (const struct clock_event *event = events; event < events + count; event++) {
        if (event->low > 0 || event->high < 0)
            return false;
        waited += fmax(0, event->waited);
        objection += event->objection;
    }
    return fabs(objection) <= waited / 2 &&
           fabs(started[events->second] - started[events->first]) <= START_SKEW_NS;
}

static void find_quartiles(struct clock_event *events, int64_t count, int64_t position)
{
    struct guide *guide = &events[position].guide;
    double offsets[2 * NEIGHBOURS + 1];
    int found = 0;
    for (int64_t i = MAX(0, position - NEIGHBOURS); i < MIN(count, position + NEIGHBOURS + 1); i++)
        if (events[i].guide.width + DRIFT * fabs(events[i].time - events[position].time) <
            SHARPER * guide->width) {
            int at = found++;
            for (; at > 0 && offsets[at - 1] > events[i].guide.offset; at--)
                offsets[at] = offsets[at - 1];
            offsets[at] = events[i].guide.offset;
        }
    if (found) {
        guide->below += (float)(offsets[found / 4] - guide->offset);
        guide->above += (float)(offsets[found - 1 - found / 4] - guide->offset);
    }
}

/* What an event shows holds beside it too, less the drift. */
static void pass_on(const struct clock_event *from, struct clock_event *to)
{
    double drift = DRIFT * fabs(to->time - from->time);
    to->low = fmax(to->low, from->low - drift);
    to->high = fmin(to->high, from->high + drift);
    if (SHARPER * (from->guide.width + drift) < to->guide.width) {
        to->guide = from->guide;
        to->guide.width += (float)drift;
    }
}

/* Where the ranks are late by turns, both bounds are equally tight, and the guides scatter about
 * their middle. Where one rank is always late, one bound is loose, and the guides agree. */
static struct clock_shift offset_at(const struct clock_event *event)
{
    const struct guide *guide = &event->guide;
    double room = fabs(event->high - event->low),
           middle = isfinite(room) ? (event->low + event->high) / 2 : guide->offset;
    if (event->low > event->high || !isfinite(guide->width))
        return (struct clock_shift){middle, room / 2};
    double offset = fmax(guide->offset + guide->below, fmin(middle, guide->offset + guide->above));
    return (struct clock_shift){fmax(event->low, fmin(offset, event->high)),
                                fmin(guide->doubt, room)};
}

static void solve_pair(struct clock_event *events, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (isfinite(events[i].guide.width))
            find_quartiles(events, count, i);
    for (int64_t i = 1; i < count; i++)
        pass_on(&events[i - 1], &events[i]);
    for (int64_t i = count - 1; i >= 0; i--) {
        if (i > 0)
            pass_on(&events[i], &events[i - 1]);
        struct clock_shift offset = offset_at(&events[i]);
        *events[i].shift =
            (struct clock_shift){events[i].flipped ? offset.ns : -offset.ns, offset.error_ns};
    }
}

bool clocks_solve(struct clocks *clocks, const double *started, int64_t hosts)
{
    struct clock_event *events = clocks->events.at;
    int64_t count = clocks->events.count;
    bool all_fit = true;
    LIST_SORT(clocks->events, by_hosts_and_time);
    for (int64_t from = 0, end = 0; events && from < count; from = end) {
        while (end < count && events[end].first == events[from].first &&
               events[end].second == events[from].second)
            *events[end++].shift = (struct clock_shift){0, 0};
        if (!wall_clocks_fit(events + from, end - from, started)) {
            solve_pair(events + from, end - from);
            all_fit = false;
        }
    }
    for (int64_t host = 1; host < hosts; host++)
        all_fit &= fabs(started[host] - started[0]) <= START_SKEW_NS;
    free(events);
    *clocks = (struct clocks){0};
    return all_fit;
}
