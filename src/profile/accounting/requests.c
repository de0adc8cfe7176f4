#include "profile/accounting/requests.h"

#include "base/map.h"

#define BUCKET(handle) (&requests->buckets[map_hash(handle, 64 - REQUESTS_BUCKET_BITS)])

struct request *requests_new(struct requests *requests)
{
    struct request *request = &requests->pool[requests->unused];
    if (requests->unused) {
        requests->unused = request->later;
        return request;
    }
    return requests->used < REQUESTS_MAX ? &requests->pool[++requests->used] : NULL;
}

void requests_delete(struct requests *requests, struct request *request)
{
    request->later = requests->unused;
    requests->unused = (uint16_t)(request - requests->pool);
}

void requests_insert(struct requests *requests, struct request *request)
{
    __auto_type bucket = BUCKET(request->handle);
    uint16_t place = (uint16_t)(request - requests->pool);
    request->earlier = bucket->last;
    request->later = 0;
    *(bucket->last ? &requests->pool[bucket->last].later : &bucket->first) = place;
    bucket->last = place;
}

void requests_remove(struct requests *requests, struct request *request)
{
    __auto_type bucket = BUCKET(request->handle);
    *(request->earlier ? &requests->pool[request->earlier].later : &bucket->first) = request->later;
    *(request->later ? &requests->pool[request->later].earlier : &bucket->last) = request->earlier;
}

struct request *requests_find(struct requests *requests, uint64_t handle)
{
    uint16_t place = BUCKET(handle)->first;
    while (place && requests->pool[place].handle != handle)
        place = requests->pool[place].later;
    return place ? &requests->pool[place] : NULL;
}
