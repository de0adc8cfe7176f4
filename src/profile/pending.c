#include "profile/pending.h"

#include "base/random.h"

enum { PENDING_MAX = 1 << 16, BUCKETS = 1 << 14 };

static struct bucket {
    struct pending *first, *last;
} buckets[BUCKETS];
static struct pending pool[PENDING_MAX], *unused;
static int used;

static struct bucket *bucket_of(MPI_Request handle)
{
    return &buckets[random_mix((uintptr_t)handle) % BUCKETS];
}

struct pending *pending_add(MPI_Request handle)
{
    struct pending *pending = unused ? unused : used < PENDING_MAX ? &pool[used++] : NULL;
    if (!pending)
        return NULL;
    unused = pending->later;
    struct bucket *bucket = bucket_of(handle);
    *pending = (struct pending){.handle = handle, .earlier = bucket->last};
    *(bucket->last ? &bucket->last->later : &bucket->first) = pending;
    return bucket->last = pending;
}

struct pending *pending_find(MPI_Request handle)
{
    struct pending *pending = bucket_of(handle)->first;
    while (pending && pending->handle != handle)
        pending = pending->later;
    return pending;
}

void pending_remove(struct pending *pending)
{
    struct bucket *bucket = bucket_of(pending->handle);
    *(pending->earlier ? &pending->earlier->later : &bucket->first) = pending->later;
    *(pending->later ? &pending->later->earlier : &bucket->last) = pending->earlier;
    pending->later = unused;
    unused = pending;
}
