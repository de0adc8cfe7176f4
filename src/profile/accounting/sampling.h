/* Chooses the calls whose times are kept, so that all the ends of a message or a collective choose
 * alike (doc/causes.md). This is priority sampling:
 *
 *     priority = weight / draw
 *
 * The draw lies between 0 and 1, and is a hash of the message's number. The weight is the time
 * since the last completion with the same peer, plus 7/8 of the last weight. A long wait at one end
 * is a long silence at the other, so both give it a large weight. A call is kept while its priority
 * is above a threshold, which rises when the table is full. */
#ifndef NBC_PROFILE_ACCOUNTING_SAMPLING_H
#define NBC_PROFILE_ACCOUNTING_SAMPLING_H

#include "profile/accounting/channels.h"
#include "profile/accounting/requests.h"
#include "profile/accounting/stretches.h"

/* The most ends that one call may complete. */
enum { SAMPLING_ENDS_MAX = 4096 };

/* One end of a message or a collective. */
struct end {
    const struct request *request;
    struct link *link;
    int32_t site;
    int peer; /* PEER_NONE in a collective */
    bool received, needed;
    bool first; /* of its request, whose time it bears */
    int64_t number, share_ns, weight_ns;
    int64_t last_done_ns, last_waited_ns; /* from its link's pace before it */
};

/* Starts zeroed, but for the capacity. */
struct sampling {
    int capacity;
    int64_t exchanges;
    struct stretches pauses; /* outside MPI, when the rank gave its partners no progress */
    struct stretches waits;
    int count;
    struct end ends[SAMPLING_ENDS_MAX]; /* of the call that is completing */
};

/* How many samples each rank keeps. Fewer in a larger job, as all must be merged. */
int sampling_capacity(int job_ranks);

/* Adds one end of a request to the exchange. `of` has the request, its site and its share, and is
 * then no longer the first. False past the limit. */
static inline bool sampling_add(struct sampling *sampling, struct end *of, struct link *link,
                                int peer, bool received, int64_t number, const struct event *event)
{
    struct pace *pace = &link->paces[received], before = *pace;
    int64_t weight_ns = event->end_ns - before.done_ns + before.weight_ns - before.weight_ns / 8;
    if (of->request->transfer.pattern != PATTERN_PROBE)
        *pace = (struct pace){event->end_ns, weight_ns,
                              sampling->waits.total_ns + event->end_ns - event->waiting_ns};
    if (sampling->count == SAMPLING_ENDS_MAX)
        return false;
    sampling->ends[sampling->count++] = (struct end){
        of->request, link,   of->site,     peer,      received,       false,
        of->first,   number, of->share_ns, weight_ns, before.done_ns, before.waited_ns};
    of->first = false;
    return true;
}

/* Keeps those ends that are chosen, and starts a new exchange. `done_ns` is NONE for a request that
 * was freed. */
void sampling_finish(struct sampling *sampling, struct rank_tables *tables, int64_t wait_ns,
                     int64_t done_ns);

#endif
