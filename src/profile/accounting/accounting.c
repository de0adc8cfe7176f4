#include "profile/accounting/accounting.h"

#include "profile/accounting/completion.h"

#include <sys/param.h>

/* Sets a held message's handle apart from those of requests. */
#define HELD (UINT64_C(1) << 62)

void accounting_start(struct accounting *accounting, struct rank_tables *tables,
                      struct thread *thread, int job_ranks, int64_t now_ns, int64_t window_from_ns,
                      int64_t window_to_ns)
{
    index_start(&accounting->index, tables);
    accounting->sampling.capacity = sampling_capacity(job_ranks);
    accounting->left_ns = tables->on_since_ns = tables->thread_groups->left_ns = now_ns;
    *thread = (struct thread){.known = true, .left_ns = now_ns};
    tables->job_ranks = job_ranks;
    tables->from_ns = now_ns + window_from_ns;
    tables->to_ns = window_to_ns == NONE ? INT64_MAX : now_ns + window_to_ns;
    tables->finalize_site = NONE;
}

void accounting_window_by_calls(struct accounting *accounting, struct window_calls window)
{
    struct rank_tables *tables = accounting->index.tables;
    tables->by_calls = true;
    tables->from_call = window.from;
    tables->to_call = window.to;
    tables->from_ns = window.from == 0 ? tables->on_since_ns : INT64_MAX;
    tables->to_ns = window.to == 0 ? tables->on_since_ns : INT64_MAX;
}

static inline void count_call(struct rank_tables *tables, int64_t now_ns)
{
    int64_t call = ++tables->calls;
    if (tables->by_calls) {
        tables->from_ns = call == tables->from_call ? now_ns : tables->from_ns;
        tables->to_ns = call == tables->to_call ? now_ns : tables->to_ns;
    } else {
        tables->from_call = now_ns <= tables->from_ns ? call : tables->from_call;
        tables->to_call = now_ns <= tables->to_ns ? call : tables->to_call;
    }
}

void accounting_switch(struct accounting *accounting, bool on, int64_t now_ns)
{
    struct rank_tables *tables = accounting->index.tables;
    tables->run_ns += tables_counted_ns(tables, tables->on_since_ns, now_ns);
    tables->on_since_ns = on ? now_ns : NONE;
}

static struct request *find_active(struct accounting *accounting, uint64_t handle)
{
    struct request *request = handle ? requests_find(&accounting->requests, handle) : NULL;
    return request && request->active ? request : NULL;
}

/* The thread has gone back to its compute with nothing found. */
__attribute__((noinline)) static void end_polling(struct accounting *accounting,
                                                  struct thread *thread)
{
    struct request *request = find_active(accounting, thread->polling.handle);
    struct event polls = {thread, thread->polling.call, thread->polling.path,
                          .waiting_ns = thread->polling.from_ns, .end_ns = thread->left_ns};
    if (request)
        request->polled_ns +=
            tables_counted_ns(accounting->index.tables, polls.waiting_ns, polls.end_ns);
    else
        completion_count_unknown(accounting, &polls);
}

static bool goes_on_polling(const struct event *event)
{
    const struct thread *thread = event->thread;
    return thread->polling.call && event->call->kind >= KIND_WAIT &&
           (event->called_ns - thread->left_ns < STRETCH_MIN_NS ||
            (event->slept && event->call->kind == KIND_TEST));
}

void accounting_enter(struct accounting *accounting, struct event *event)
{
    struct thread *thread = event->thread;
    if (!thread->known)
        *thread = (struct thread){true, index_thread_group(&accounting->index, event->path),
                                  .left_ns = event->called_ns};
    struct thread_group *group = &accounting->index.tables->thread_groups[thread->group];
    if (goes_on_polling(event)) {
        event->waiting_ns = thread->polling.from_ns;
        thread->mpi_ns += event->start_ns - thread->left_ns;
        group->inside_ns += event->start_ns - thread->left_ns;
    } else {
        if (thread->polling.call)
            end_polling(accounting, thread);
        thread->polling.handle = 0;
        event->waiting_ns = event->start_ns;
        thread->mpi_ns += event->start_ns - event->called_ns;
        group->outside_ns += event->called_ns - thread->left_ns;
        if (accounting->threads_inside == 0 &&
            event->called_ns - accounting->left_ns >= STRETCH_MIN_NS)
            stretches_add(&accounting->sampling.pauses,
                          (struct stretch){accounting->left_ns, event->called_ns, 0});
    }
    thread->polling.call = NULL;
    if (event->call->kind < KIND_WAIT) {
        thread->completed.site = 0;
        count_call(accounting->index.tables, event->start_ns);
    }
    accounting->threads_inside++;
    group->left_ns = 0;
    group->open_call = index_call(&accounting->index, event->call);
    group->open_kind = (int32_t)event->call->kind;
    group->open_path = event->path;
    group->open_ns = event->waiting_ns;
}

void accounting_leave(struct accounting *accounting, const struct event *event)
{
    struct thread *thread = event->thread;
    struct thread_group *group = &accounting->index.tables->thread_groups[thread->group];
    thread->mpi_ns += event->end_ns - event->start_ns;
    group->inside_ns += event->end_ns - event->start_ns;
    group->open_ns = thread->polling.call ? event->waiting_ns : 0;
    group->left_ns = thread->left_ns = accounting->left_ns = event->end_ns;
    accounting->threads_inside--;
}

/* Numbers a message whose channel is certain. */
static inline void number_message(struct accounting *accounting, struct request *request,
                                  bool received)
{
    struct communicator *communicator = request->transfer.communicator;
    const struct message *message = received ? &request->transfer.in : &request->transfer.out;
    struct link *link = message->peer >= 0 && message->tag != TAG_ANY
                            ? channels_link(&accounting->channels, communicator, message->peer)
                            : NULL;
    int64_t *so_far = link ? channels_count(&accounting->channels, communicator, link,
                                            message->peer, message->tag, received)
                           : NULL;
    if (so_far) {
        request->links[received] = link;
        request->numbers[received] = (*so_far)++;
    }
}

static inline void number(struct accounting *accounting, struct request *request)
{
    struct communicator *communicator = request->transfer.communicator;
    request->links[0] = request->links[1] = NULL;
    if (communicator && request->transfer.pattern <= PATTERN_PARTITIONED) {
        number_message(accounting, request, false);
        number_message(accounting, request, true);
    } else if (communicator && request->transfer.pattern == PATTERN_COLLECTIVE) {
        request->links[0] = &communicator->collective;
        request->numbers[0] = communicator->collectives++;
    }
}

static inline void post(struct accounting *accounting, struct request *request,
                        const struct event *event)
{
    request->active = true;
    request->failed = false;
    request->path = event->path;
    request->thread = event->thread;
    request->posted_ns = event->waiting_ns;
    request->posted_compute_ns = event->start_ns - event->thread->mpi_ns;
    request->posted_outside_ns = accounting->sampling.pauses.total_ns;
    request->posted_waited_ns = accounting->sampling.waits.total_ns;
    request->posting_ns = request->polled_ns = 0;
    request->together = NULL;
}

static int64_t counted_ns(const struct accounting *accounting, const struct event *event)
{
    return tables_counted_ns(accounting->index.tables, event->start_ns, event->end_ns);
}

static inline void describe(struct request *request, struct call *call,
                            const struct transfer *transfer)
{
    request->call = call;
    request->transfer = *transfer;
    request->source = transfer->in.peer;
    request->tag = transfer->in.tag;
    request->matched = 0;
    request->active = false;
}

void accounting_block(struct accounting *accounting, const struct event *event,
                      const struct transfer *transfer)
{
    struct request request;
    describe(&request, event->call, transfer);
    number(accounting, &request);
    post(accounting, &request, event);
    completion_count(accounting, event, &request, false);
}

/* Puts it in the table. One from the stack stands for a request past the limit, whose end will not
 * be seen. */
static inline void follow(struct accounting *accounting, const struct event *event,
                          struct request *request, uint64_t handle, bool fits)
{
    if (fits) {
        request->handle = handle;
        requests_insert(&accounting->requests, request);
        if (request->transfer.communicator)
            request->transfer.communicator->references++;
        return;
    }
    accounting->index.tables->overflow.requests++;
    if (request->active)
        completion_count(accounting, event, request, true);
}

/* For a request that has been removed. */
static inline void forget(struct accounting *accounting, struct request *request)
{
    channels_close(&accounting->channels, request->transfer.communicator);
    requests_delete(&accounting->requests, request);
}

/* Persistent collectives and partitioned transfers meet their partners in the order in which they
 * are made, and may then be started in any. */
static void match_once(struct accounting *accounting, struct request *request)
{
    struct transfer *transfer = &request->transfer;
    if (transfer->pattern == PATTERN_PARTITIONED) /* they never meet a plain message */
        transfer->out.tag = transfer->in.tag = request->tag =
            TAG_ACCESSED - 1 - MAX(transfer->out.tag, transfer->in.tag) % 1000;
    request->numbers[0] = request->numbers[1] = NONE;
    number(accounting, request);
    request->matched = 2 + MAX(request->numbers[0], request->numbers[1]);
    request->numbers[0] = request->numbers[1] = NONE;
}

void accounting_request(struct accounting *accounting, const struct event *event, uint64_t handle,
                        const struct transfer *transfer)
{
    struct request spare, *request = requests_new(&accounting->requests) ?: &spare;
    describe(request, event->call, transfer);
    if (event->call->kind != KIND_PERSISTENT) {
        number(accounting, request);
        post(accounting, request, event);
        request->posting_ns = counted_ns(accounting, event);
    } else if (transfer->pattern != PATTERN_MESSAGES) {
        match_once(accounting, request);
    }
    follow(accounting, event, request, handle, request != &spare);
}

/* A persistent request's site is where it is started, under the name of the call that made it. */
void accounting_restart(struct accounting *accounting, const struct event *event, uint64_t before,
                        uint64_t after, int count)
{
    struct request *request = requests_find(&accounting->requests, before);
    if (!request)
        return;
    if (after != before) {
        requests_remove(&accounting->requests, request);
        request->handle = after;
        requests_insert(&accounting->requests, request);
    }
    request->transfer.in.peer = request->source;
    request->transfer.in.tag = request->tag;
    if (request->matched)
        request->numbers[0] = ++request->numbers[1];
    else
        number(accounting, request);
    post(accounting, request, event);
    request->posting_ns = counted_ns(accounting, event) / count;
}

void accounting_ready(struct accounting *accounting, const struct event *event, uint64_t handle)
{
    struct request *request = find_active(accounting, handle);
    if (!request)
        return;
    request->posted_ns = event->start_ns;
    request->posted_outside_ns = accounting->sampling.pauses.total_ns;
    request->posted_waited_ns = accounting->sampling.waits.total_ns;
    request->polled_ns += counted_ns(accounting, event);
}

/* The first of the requests bears the time: a search of all, at each test, would cost too much. */
void accounting_poll(struct accounting *accounting, const struct event *event,
                     const struct outcome *requests, int count)
{
    struct thread *thread = event->thread;
    bool any = !requests || event->waiting_ns != event->start_ns;
    for (int i = 0; requests && i < count && !thread->polling.handle; i++) {
        const struct request *request =
            requests[i].handle ? requests_find(&accounting->requests, requests[i].handle) : NULL;
        if (request ? request->active : requests[i].handle != 0) {
            thread->polling.handle = requests[i].handle;
            any = true;
        }
    }
    thread->polling.call = any ? event->call : NULL;
    thread->polling.path = event->path;
    thread->polling.from_ns = event->waiting_ns;
}

static void take_outcome(struct accounting *accounting, struct request *request,
                         const struct outcome *outcome)
{
    struct transfer *transfer = &request->transfer;
    if (transfer->pattern != PATTERN_MESSAGES)
        return;
    if (!outcome->failed) {
        /* MPICH leaves the status of MPI_Isendrecv empty. */
        if (outcome->status && request->source != PEER_NONE && transfer->out.peer == PEER_NONE)
            transfer->in = accounting->read_status(outcome->status);
        return;
    }
    /* The next message takes its number. */
    for (int received = 0; received < 2; received++) {
        const struct message *message = received ? &transfer->in : &transfer->out;
        if (request->links[received])
            --*channels_count(&accounting->channels, transfer->communicator,
                              request->links[received], message->peer, message->tag, received);
    }
    request->failed = true;
}

void accounting_complete(struct accounting *accounting, const struct event *event,
                         const struct outcome *requests, int count)
{
    struct request *first = NULL, **last = &first;
    bool foreign = false;
    for (const struct outcome *outcome = requests; outcome < requests + count; outcome++) {
        struct request *request =
            outcome->handle ? requests_find(&accounting->requests, outcome->handle) : NULL;
        foreign |= outcome->handle && !request;
        if (!request || !request->active)
            continue;
        take_outcome(accounting, request, outcome);
        request->active = false;
        if (request->call->kind != KIND_PERSISTENT)
            requests_remove(&accounting->requests, request);
        *last = request;
        last = &request->together;
    }
    if (foreign)
        accounting->index.tables->overflow.requests_ns +=
            completion_count_unknown(accounting, event);
    if (first)
        completion_count(accounting, event, first, foreign);
    else if (!foreign)
        accounting_poll(accounting, event, requests, 0);
    for (struct request *request = first; request; request = request->together)
        if (request->call->kind != KIND_PERSISTENT)
            forget(accounting, request);
}

void accounting_free(struct accounting *accounting, const struct event *event, uint64_t handle)
{
    struct request *request = requests_find(&accounting->requests, handle);
    if (!request)
        return;
    if (request->active)
        completion_count(accounting, event, request, true);
    requests_remove(&accounting->requests, request);
    forget(accounting, request);
}

void accounting_hold(struct accounting *accounting, const struct event *event, uint64_t handle,
                     const struct transfer *transfer)
{
    accounting_block(accounting, event, transfer);
    struct request spare, *request = requests_new(&accounting->requests) ?: &spare;
    describe(request, event->call, transfer);
    request->transfer.pattern = PATTERN_MESSAGES;
    number(accounting, request);
    follow(accounting, event, request, handle ^ HELD, request != &spare);
}

void accounting_receive_held(struct accounting *accounting, const struct event *event,
                             uint64_t held, uint64_t request)
{
    struct request *message = requests_find(&accounting->requests, held ^ HELD);
    if (!message) {
        completion_count_unknown(accounting, event);
        return;
    }
    requests_remove(&accounting->requests, message);
    message->call = event->call;
    post(accounting, message, event);
    if (request) {
        message->handle = request;
        message->posting_ns = counted_ns(accounting, event);
        requests_insert(&accounting->requests, message);
    } else {
        completion_count(accounting, event, message, false);
        forget(accounting, message);
    }
}

void accounting_finalize(struct accounting *accounting, const struct event *event,
                         const struct communicator *world)
{
    struct rank_tables *tables = accounting->index.tables;
    struct rank_site *site =
        index_site(&accounting->index, event->call, event->path, world, NONE, event->thread->group);
    tables->finalize_from_ns = MIN(MAX(event->start_ns, tables->from_ns), event->end_ns);
    tables->finalize_ns = counted_ns(accounting, event);
    site->sums.calls += tables->finalize_ns > 0;
    accounting_switch(accounting, false, event->start_ns);
    tables->finalize_site = site - tables->sites;
}
