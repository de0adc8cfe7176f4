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

/* Requests that complete together share the wait by their sizes. */
static double weight_of(const struct request *request)
{
    return communicates(&request->transfer)
               ? (double)(bytes_of(&request->transfer) + 1 + ENVELOPE_BYTES)
               : 0;
}

static bool add_message_ends(struct accounting *accounting, struct end *end,
                             const struct event *event)
{
    const struct transfer *transfer = &end->request->transfer;
    const struct message *message = end->received ? &transfer->in : &transfer->out;
    int count = message->several ? message->several->count : message->peer != PEER_NONE;
    bool added = true;
    for (int i = 0; i < count; i++) {
        end->peer = message->several ? message->several->at[i] : message->peer;
        end->number = end->request->numbers[end->received];
        if (end->number == NONE && end->peer >= 0) {
            int64_t *so_far = channels_count(&accounting->channels, transfer->communicator,
                                             end->peer, message->tag, end->received);
            end->number = !so_far                              ? NONE
                          : transfer->pattern == PATTERN_PROBE ? *so_far
                                                               : (*so_far)++;
        }
        added &= end->number != NONE &&
                 sampling_add(&accounting->sampling, &accounting->channels, end, event);
    }
    return added;
}

/* False past a limit. */
static bool add_ends(struct accounting *accounting, struct end *end, const struct event *event)
{
    if (end->request->transfer.pattern == PATTERN_COLLECTIVE) {
        end->peer = PEER_NONE;
        end->number = end->request->numbers[0];
        return sampling_add(&accounting->sampling, &accounting->channels, end, event);
    }
    bool added = add_message_ends(accounting, end, event);
    end->received = true;
    return add_message_ends(accounting, end, event) && added;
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
    double weight;     /* of all its requests */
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
    double hidden_ns = MAX(0, MIN((double)wait->exposed_ns + (double)request->polled_ns / share,
                                  (double)(compute_ns - from_ns)));
    sums->hideable_ns += (int64_t)(hidden_ns * share);
    wait->hiding_ns = MIN(wait->hiding_ns, from_ns + (int64_t)hidden_ns);
}

/* Returns its site, or 0 if it does not count. */
static int32_t count_request(struct accounting *accounting, const struct request *request,
                             struct wait *wait)
{
    struct rank_tables *tables = accounting->index.tables;
    const struct transfer *transfer = &request->transfer;
    int64_t bytes = bytes_of(transfer);
    double weight = weight_of(request), share = weight ? weight / wait->weight : 0;
    struct end end = {request, .first = true,
                      .share_ns = (int64_t)(share * (double)wait->exposed_ns)};
    struct site_sums uncounted = {0}, *sums = &uncounted;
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
    if (!weight)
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
    } else if (transfer->pattern == PATTERN_UNKNOWN || !transfer->communicator) {
        sums->causes.unknown_ns += exposed_ns;
    } else if (!add_ends(accounting, &end, wait->event)) {
        give_up(tables, &end);
        wait->told = false;
    }
    return end.site;
}

void completion_count(struct accounting *accounting, const struct event *event,
                      const struct request *first, bool freed)
{
    struct rank_tables *tables = accounting->index.tables;
    struct thread *thread = event->thread;
    int64_t exposed_ns = tables_counted_ns(tables, event->waiting_ns, event->end_ns);
    struct wait wait = {
        event, tables_counted_ns(tables, event->waiting_ns, event->end_ns + 1) > 0, freed, freed ? 0 : exposed_ns, .hiding_ns = INT64_MAX, .told = true};
    for (const struct request *request = first; request; request = request->together)
        wait.weight += weight_of(request);
    /* A loop over MPI_Waitany, or over MPI_Wait, is one exchange too. */
    int32_t site = thread->completed.path == event->path ? thread->completed.site : 0;
    for (const struct request *request = first; request; request = request->together) {
        int32_t next = count_request(accounting, request, &wait);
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
    sampling_finish(&accounting->sampling, &accounting->channels, tables, event->waiting_ns,
                    freed ? NONE : event->end_ns);
    if (wait.weight > 0)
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
