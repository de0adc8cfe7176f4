/* The requests that have been made and not yet completed or freed.
 *
 * A handle is no key. Small sends that are complete at once share one, and a freed one comes back,
 * under threads even before its last use has been recorded. So a handle has a queue, oldest first.
 */
#ifndef NBC_PROFILE_ACCOUNTING_REQUESTS_H
#define NBC_PROFILE_ACCOUNTING_REQUESTS_H

#include "profile/accounting/channels.h"

enum { REQUESTS_MAX = 20480, REQUESTS_BUCKET_BITS = 13 };

struct request {
    uint64_t handle;
    struct call *call;
    struct transfer transfer;
    int64_t numbers[2];    /* of `out` or the collective, and of `in` */
    struct link *links[2]; /* of those two; NULL where there is no number yet */
    int32_t path;          /* where it was posted or started */
    bool active, failed;
    int source, tag; /* that `in` was posted with, which may be wildcards */
    /* For a request that is matched once: what it was matched as. Its numbers count its starts. */
    int64_t matched;
    const struct thread *thread;
    int64_t posted_ns;
    /* Up to then: the thread's compute, and the rank's time outside MPI and in waits. */
    int64_t posted_compute_ns, posted_outside_ns, posted_waited_ns;
    int64_t posting_ns, polled_ns; /* exposed in the post, and in tests that did not complete it */
    int64_t bytes,
        weight; /* its size, and its weight in the wait that it shares with those below */
    struct request *together; /* the next that the same call completed */
    uint16_t earlier, later;  /* in its bucket, counted from 1 */
};

/* Starts zeroed. */
struct requests {
    struct {
        uint16_t first, last;
    } buckets[1 << REQUESTS_BUCKET_BITS];
    uint16_t used, unused;
    struct request pool[1 + REQUESTS_MAX];
};

#define REQUESTS_BUCKET(handle) (&requests->buckets[map_hash(handle, 64 - REQUESTS_BUCKET_BITS)])

/* A position for a request, which is not yet in the table. NULL when there are too many. */
static inline struct request *requests_new(struct requests *requests)
{
    struct request *request = &requests->pool[requests->unused];
    if (requests->unused) {
        requests->unused = request->later;
        return request;
    }
    return requests->used < REQUESTS_MAX ? &requests->pool[++requests->used] : NULL;
}

static inline void requests_delete(struct requests *requests, struct request *request)
{
    request->later = requests->unused;
    requests->unused = (uint16_t)(request - requests->pool);
}

/* By its handle. */
static inline void requests_insert(struct requests *requests, struct request *request)
{
    __auto_type bucket = REQUESTS_BUCKET(request->handle);
    uint16_t position = (uint16_t)(request - requests->pool);
    request->earlier = bucket->last;
    request->later = 0;
    *(bucket->last ? &requests->pool[bucket->last].later : &bucket->first) = position;
    bucket->last = position;
}

static inline void requests_remove(struct requests *requests, struct request *request)
{
    __auto_type bucket = REQUESTS_BUCKET(request->handle);
    *(request->earlier ? &requests->pool[request->earlier].later : &bucket->first) = request->later;
    *(request->later ? &requests->pool[request->later].earlier : &bucket->last) = request->earlier;
}

/* The oldest with that handle, or NULL. */
static inline struct request *requests_find(struct requests *requests, uint64_t handle)
{
    uint16_t position = REQUESTS_BUCKET(handle)->first;
    while (position && requests->pool[position].handle != handle)
        position = requests->pool[position].later;
    return position ? &requests->pool[position] : NULL;
}

#endif
