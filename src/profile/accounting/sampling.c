#include "profile/accounting/sampling.h"

#include <sys/param.h>

enum { JOB_SAMPLES = 1 << 18, RANK_SAMPLES_MIN = 1 << 9 };

int sampling_capacity(int job_ranks)
{
    return MAX(RANK_SAMPLES_MIN, MIN(TABLES_SAMPLES, JOB_SAMPLES / job_ranks));
}

/* By the number alone, and not by the channel. In most programs each channel carries a message a
 * step, and then all those of one exchange are kept together. */
static inline double draw_of(int64_t number)
{
    return (double)(1 + (int32_t)(random_mix((uint64_t)number + 1) >> 40)) / (1 << 24);
}

/* A peer's messages arrive in order, so its last one tells when it was ready. What is sent to it
 * matters only if nothing comes from it. */
static void mark_needed(struct sampling *sampling)
{
    for (int received = 1; received >= 0; received--)
        for (struct end *end = sampling->ends + sampling->count; end-- > sampling->ends;) {
            if (end->received != received)
                continue;
            end->needed = end->link->exchange != sampling->exchanges;
            end->link->exchange = sampling->exchanges;
        }
}

/* Raises the threshold until a quarter of the table is free. */
static void thin(struct rank_tables *tables, int capacity)
{
    int count = tables->sample_count;
    for (int staying = count; staying > capacity - capacity / 4;) {
        tables->threshold_ns += tables->threshold_ns / 3 + 1000;
        staying = 0;
        for (int i = 0; i < count; i++)
            staying += tables->samples[i].priority_ns > (double)tables->threshold_ns;
    }
    tables->thinnings++;
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (tables->samples[i].priority_ns > (double)tables->threshold_ns)
            tables->samples[kept++] = tables->samples[i];
    tables->sample_count = kept;
    tables->thinnings++;
}

/* With the size in it, two ends that were numbered differently seldom meet. */
static int64_t key_of(const struct end *end)
{
    const struct transfer *transfer = &end->request->transfer;
    const struct message *message = end->received ? &transfer->in : &transfer->out;
    uint64_t key =
        end->peer == PEER_NONE
            ? transfer->communicator->id
            : map_key(channels_key(transfer->communicator, end->peer, message->tag, end->received),
                      (uint64_t)message->bytes);
    key = map_key(map_key(key, (uint64_t)end->request->matched), (uint64_t)end->number);
    return (int64_t)(random_mix(key) >> 2);
}

static int role_of(const struct end *end)
{
    const struct transfer *transfer = &end->request->transfer;
    /* Some of several peers may have nothing to send. */
    int role = end->peer == PEER_NONE                          ? transfer->role
               : transfer->in.several || transfer->out.several ? 0
               : end->received                                 ? ROLE_NEEDS
                                                               : ROLE_GIVES;
    return role | (transfer->pattern == PATTERN_PROBE ? ROLE_PROBE : 0);
}

static struct call_sample sample_of(const struct sampling *sampling, const struct end *end,
                                    int64_t wait_ns, int64_t done_ns)
{
    const struct request *request = end->request;
    int64_t posted_ns = request->posted_ns;
    struct stretch pause = stretches_longest_since(&sampling->pauses, posted_ns);
    return (struct call_sample){
        .site = end->site,
        .key = key_of(end),
        .members = end->peer == PEER_NONE ? request->transfer.communicator->ranks : 2,
        .role = role_of(end),
        .needed = end->needed,
        .posting_ns = end->first ? request->posting_ns : 0,
        .polled_ns = end->first ? request->polled_ns : 0,
        .share_ns = end->first ? end->share_ns : 0,
        .held_up_ns = MAX(0, request->posted_waited_ns - end->last_waited_ns),
        .held_up_site = stretches_longest_since(&sampling->waits, end->last_done_ns).site,
        .posted_ns = posted_ns,
        .pause_from_ns = pause.from_ns - posted_ns,
        .pause_to_ns = pause.to_ns - posted_ns,
        .outside_ns = sampling->pauses.total_ns - request->posted_outside_ns,
        .wait_ns = MAX(0, wait_ns - posted_ns),
        .done_ns = done_ns == NONE ? NONE : MAX(0, done_ns - posted_ns),
    };
}

static void keep(struct sampling *sampling, struct rank_tables *tables, struct kept_sample kept)
{
    if (tables->sample_count == sampling->capacity)
        thin(tables, sampling->capacity);
    if (kept.priority_ns > (double)tables->threshold_ns) {
        tables->samples[tables->sample_count] = kept;
        tables->sample_count++;
    }
}

/* The exchange as a whole goes by its last receive, and by its least weight. */
__attribute__((noinline)) static void
keep_chosen(struct sampling *sampling, struct rank_tables *tables, int64_t wait_ns, int64_t done_ns)
{
    const struct end *const past = sampling->ends + sampling->count, *last = sampling->ends;
    int64_t weight_ns = INT64_MAX;
    for (const struct end *end = sampling->ends; end < past; end++) {
        last = end->received >= last->received ? end : last;
        weight_ns = MIN(weight_ns, MAX(1, end->weight_ns));
    }
    double shared_ns = (double)weight_ns / draw_of(last->number);
    sampling->exchanges++;
    mark_needed(sampling);
    for (const struct end *end = sampling->ends; end < past; end++) {
        struct kept_sample kept = {sample_of(sampling, end, wait_ns, done_ns),
                                   MAX(shared_ns, (double)end->weight_ns / draw_of(end->number))};
        kept.sample.exchange = sampling->exchanges;
        kept.sample.weight_ns = weight_ns;
        kept.sample.priority_ns = (int64_t)MIN(shared_ns, 1e18);
        if (kept.priority_ns > (double)tables->threshold_ns)
            keep(sampling, tables, kept);
    }
}

void sampling_finish(struct sampling *sampling, struct rank_tables *tables, int64_t wait_ns,
                     int64_t done_ns)
{
    for (const struct end *end = sampling->ends; end < sampling->ends + sampling->count; end++)
        if ((double)end->weight_ns >= draw_of(end->number) * (double)tables->threshold_ns) {
            keep_chosen(sampling, tables, wait_ns, done_ns);
            break;
        }
    sampling->count = 0;
}
