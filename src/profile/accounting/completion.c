#include "profile/accounting/completion.h"

#include <sys/param.h>

/* An empty message costs about as much as so many bytes. */
#define ENVELOPE_BYTES 64

static bool is_sent(const struct message *message)
{
    return message->several ? message->several->count > 0 : message->peer != PEER_NONE;
}

/* A rank that is alone in its communicator, or that has no peer, only copies. */
static bool communicates(const struct transfer *transfer)
{
    if (transfer->pattern == PATTERN_NO_PARTNER || !transfer->communicator)
        return true;
    return transfer->communicator->ranks > 1 && (transfer->pattern >= PATTERN_COLLECTIVE ||
                                                 is_sent(&transfer->out) || is_sent(&transfer->in));
}

static int64_t bytes_of(const struct transfer *transfer)
{
    return transfer->pattern >= PATTERN_PROBE ? transfer->bytes
           : transfer->out.peer != PEER_NONE  ? transfer->out.bytes
           : transfer->in.peer != PEER_NONE   ? transfer->in.bytes
                                              : transfer->bytes;
}

/* The ends that are numbered only now: a wildcard, a probe, or one for each of several peers. False
 * past a limit. */
__attribute__((noinline)) static bool add_late_ends(struct accounting *accounting, struct end *end,
                                                    const struct event *event, bool received)
{
    const struct transfer *transfer = &end->request->transfer;
    const struct message *message = received ? &transfer->in : &transfer->out;
    bool added = true;
    for (int i = 0; i < (message->several ? message->several->count : 1); i++) {
        int peer = message->several ? message->several->at[i] : message->peer;
        struct link *link =
            peer < 0 || message->tag == TAG_ANY || end->request->matched
                ? NULL
                : channels_link(&accounting->channels, transfer->communicator, peer);
        int64_t *so_far = link ? channels_count(&accounting->channels, transfer->communicator, link,
                                                peer, message->tag, received)
                               : NULL;
        added &= so_far &&
                 sampling_add(&accounting->sampling, end, link, peer, received,
                              transfer->pattern == PATTERN_PROBE ? *so_far : (*so_far)++, event);
    }
    return added;
}

static inline bool add_ends(struct accounting *accounting, struct end *end,
                            const struct event *event, bool received)
{
    const struct request *request = end->request;
    const struct message *message = received ? &request->transfer.in : &request->transfer.out;
    return request->links[received]
               ? sampling_add(&accounting->sampling, end, request->links[received], message->peer,
                              received, request->numbers[received], event)
               : !is_sent(message) || add_late_ends(accounting, end, event, received);
}

/* For an exchange of which some ends are past a limit. The others still serve their partners. */
static void give_up(struct rank_tables *tables, struct end *end)
{
    int64_t exposed_ns = end->request->posting_ns + end->request->polled_ns + end->share_ns;
    if (end->first) {
        tables->sites[end->site].sums.causes.unknown_ns += exposed_ns;
        tables->overflow.channels_ns += exposed_ns;
    }
    end->first = false;
}

static void count_call(struct site_sums *sums, int64_t bytes)
{
    sums->calls++;
    if (bytes == NONE)
        return;
    sums->bytes_min = sums->sized++ ? MIN(sums->bytes_min, bytes) : bytes;
    sums->bytes_max = MAX(sums->bytes_max, bytes);
    sums->bytes = MIN(sums->bytes + bytes, RECORD_NUMBER_MAX);
}

/* What one call has to share out. */
struct wait {
    const struct event *event;
    bool counts, freed;
    int64_t exposed_ns;
    double per_weight; /* 1 over that of all its requests */
    int64_t hiding_ns; /* up to where in the thread's compute it could be hidden */
    double largest_share;
    int32_t largest; /* the site that has it */
    bool told;       /* all its requests can be matched */
};

/* A wait can hide behind the compute since the post, but no stretch of compute hides two waits that
 * came one after the other. */
static void count_window(struct site_sums *sums, const struct request *request, struct wait *wait,
                         double share)
{
    const struct event *event = wait->event;
    int64_t compute_ns = event->start_ns - event->thread->mpi_ns,
            window_ns = MAX(0, request->thread == event->thread
                                   ? compute_ns - request->posted_compute_ns
                                   : event->waiting_ns - request->posted_ns - request->posting_ns),
            from_ns = MAX(compute_ns - window_ns, event->thread->hiding_ns);
    sums->completed++;
    sums->window_ns += window_ns;
    if (share == 0)
        return;
    int64_t exposed_ns = wait->exposed_ns +
                         (request->polled_ns ? (int64_t)((double)request->polled_ns / share) : 0),
            hidden_ns = MAX(0, MIN(exposed_ns, compute_ns - from_ns));
    sums->hideable_ns += (int64_t)((double)hidden_ns * share + 0.5);
    wait->hiding_ns = MIN(wait->hiding_ns, from_ns + hidden_ns);
}

/* Returns its site, or 0 if it does not count. */
static int32_t count_request(struct accounting *accounting, const struct request *request,
                             struct wait *wait)
{
    struct rank_tables *tables = accounting->index.tables;
    const struct transfer *transfer = &request->transfer;
    int64_t bytes = request->bytes;
    double share = (double)request->weight * wait->per_weight;
    struct end end;
    end.request = request;
    end.site = 0;
    end.first = true;
    end.share_ns = (int64_t)(share * (double)wait->exposed_ns + 0.5);
    struct site_sums *sums = &accounting->uncounted;
    if (wait->counts || request->posting_ns || request->polled_ns) {
        struct rank_site *site =
            index_site(&accounting->index, request->call, request->path, transfer->communicator,
                       bytes, wait->event->thread->group);
        end.site = (int32_t)(site - tables->sites);
        sums = &site->sums;
    }
    count_call(sums, bytes);
    if (request->call->kind != KIND_BLOCKING && request->call->kind != KIND_TEST && !wait->freed)
        count_window(sums, request, wait, share);
    if (!request->weight)
        return end.site;
    if (share > wait->largest_share) {
        wait->largest_share = share;
        wait->largest = end.site;
    }
    int64_t exposed_ns = request->posting_ns + request->polled_ns + end.share_ns;
    sums->post_ns += request->posting_ns;
    sums->completion_ns += request->polled_ns + end.share_ns;
    if (transfer->pattern == PATTERN_NO_PARTNER) {
        sums->causes.transfer_ns += exposed_ns;
    } else if (transfer->pattern == PATTERN_UNKNOWN || !transfer->communicator || request->failed) {
        sums->causes.unknown_ns += exposed_ns;
    } else if (!(add_ends(accounting, &end, wait->event, false) &
                 (int)add_ends(accounting, &end, wait->event, true))) {
        give_up(tables, &end);
        wait->told = false;
    }
    return end.site;
}

void completion_count(struct accounting *accounting, const struct event *event,
                      struct request *first, bool freed)
{
    struct rank_tables *tables = accounting->index.tables;
    struct thread *thread = event->thread;
    int64_t exposed_ns = tables_counted_ns(tables, event->waiting_ns, event->end_ns);
    struct wait wait = {event,
                        exposed_ns > 0 ||
                            tables_counted_ns(tables, event->end_ns, event->end_ns + 1),
                        freed,
                        freed ? 0 : exposed_ns,
                        .hiding_ns = INT64_MAX,
                        .told = true};
    int64_t weight = 0;
    /* Requests that complete together share the wait by their sizes. */
    for (struct request *request = first; request; request = request->together) {
        request->bytes = request->failed ? NONE : bytes_of(&request->transfer);
        request->weight =
            communicates(&request->transfer) ? request->bytes + 1 + ENVELOPE_BYTES : 0;
        weight += request->weight;
    }
    wait.per_weight = weight ? 1 / (double)weight : 0;
    /* A loop over MPI_Waitany, or over MPI_Wait, is one exchange too. */
    int32_t site = thread->completed.path == event->path ? thread->completed.site : 0;
    for (const struct request *request = first; request; request = request->together) {
        int32_t next = count_request(accounting, request, &wait);
        if (site && tables->sites[site].exchange != tables->sites[next].exchange)
            index_join_exchanges(&accounting->index, site, next);
        site = next ?: site;
    }
    if (event->call->kind >= KIND_WAIT && first->call->kind != KIND_TEST) {
        thread->completed.path = event->path;
        thread->completed.site = site;
    }
    if (wait.hiding_ns != INT64_MAX)
        thread->hiding_ns = wait.hiding_ns;
    for (int i = 0; !wait.told && i < accounting->sampling.count; i++)
        give_up(tables, &accounting->sampling.ends[i]);
    if (!wait.counts)
        accounting->sampling.count = 0;
    sampling_finish(&accounting->sampling, tables, event->waiting_ns, freed ? NONE : event->end_ns);
    if (weight && event->end_ns - event->waiting_ns >= STRETCH_MIN_NS)
        stretches_add(&accounting->sampling.waits,
                      (struct stretch){event->waiting_ns, event->end_ns, wait.largest});
}

int64_t completion_count_unknown(struct accounting *accounting, const struct event *event)
{
    int64_t exposed_ns =
        tables_counted_ns(accounting->index.tables, event->waiting_ns, event->end_ns);
    if (exposed_ns) {
        struct site_sums *sums = &index_site(&accounting->index, event->call, event->path, NULL,
                                             NONE, event->thread->group)
                                      ->sums;
        sums->calls++;
        sums->completion_ns += exposed_ns;
        sums->causes.unknown_ns += exposed_ns;
    }
    return exposed_ns;
}
