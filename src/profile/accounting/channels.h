/* Gives each message and collective a number that all its ends agree on, without a word between
 * them: MPI matches in order, so the nth send on a channel meets the nth receive. A channel is a
 * communicator, two ranks and a tag. */
#ifndef NBC_PROFILE_ACCOUNTING_CHANNELS_H
#define NBC_PROFILE_ACCOUNTING_CHANNELS_H

#include "base/map.h"
#include "profile/accounting/events.h"

/* Of all of a rank's communicators together. */
enum { CHANNELS_MAX = 24000, CHANNELS_PEERS_MAX = 12000 };

/* A program may give every step a new tag, so tags that are this far apart share a count. A prime,
 * since programs space their tags by round numbers. */
enum { CHANNELS_TAGS = 1021 };

/* How recently something completed, and how long things have lately been apart. */
struct pace {
    int64_t done_ns, weight_ns;
    int64_t waited_ns; /* by the rank, anywhere, up to then */
};

/* The traffic with one peer, or a communicator's collectives. */
struct link {
    struct pace paces[2]; /* sent, and received */
    int tags[2];          /* the first in each direction, whose messages are counted here */
    int64_t counts[2];
    struct link *next; /* of the communicator */
    int64_t exchange;  /* the last that needed this peer */
};

/* A window and an open file are one too. */
struct communicator {
    uint64_t id;    /* the same on all its ranks */
    uint64_t label; /* of its name, path and size, which tell its sites from others */
    int32_t name, path;
    int rank, ranks;                    /* the second counts both groups of an intercommunicator */
    int side;                           /* which of those groups is this rank's, 1 or 2; else 0 */
    struct peers sources, destinations; /* its neighbours */
    struct peers origins, targets;      /* of a window's epochs */
    int64_t made_ns, collectives;
    struct link collective;
    struct map numbers; /* the counts of the other tags */
    struct map links;   /* to each peer's, which never moves */
    int references;
};

/* Starts zeroed. */
struct channels {
    struct map made; /* how many communicators each group of ranks has had */
    int64_t numbers, links;
};

/* A communicator like `model`, whose `id` stands for its group of ranks. All the ranks of a group
 * make their communicators in the same order. NULL when memory runs out. */
struct communicator *channels_open(struct channels *channels, struct communicator model);

void channels_free(struct channels *channels, struct communicator *communicator);

/* Drops one reference. Takes NULL too. */
static inline void channels_close(struct channels *channels, struct communicator *communicator)
{
    if (communicator && --communicator->references == 0)
        channels_free(channels, communicator);
}

struct link *channels_add_link(struct channels *channels, struct communicator *communicator,
                               int peer);
int64_t *channels_other_count(struct channels *channels, struct communicator *communicator,
                              int peer, int tag, bool received);

/* NULL past the limit. */
static inline struct link *channels_link(struct channels *channels,
                                         struct communicator *communicator, int peer)
{
    struct link **known = MAP_FIND(struct link *, &communicator->links, (uint64_t)peer);
    return known ? *known : channels_add_link(channels, communicator, peer);
}

/* The count of that channel's messages so far, for the caller to raise. NULL past the limit. */
static inline int64_t *channels_count(struct channels *channels, struct communicator *communicator,
                                      struct link *link, int peer, int tag, bool received)
{
    tag = tag < CHANNELS_TAGS ? tag : tag % CHANNELS_TAGS;
    if (link->tags[received] == TAG_ANY)
        link->tags[received] = tag;
    return link->tags[received] == tag
               ? &link->counts[received]
               : channels_other_count(channels, communicator, peer, tag, received);
}

/* The same at both ends of a channel. */
uint64_t channels_key(const struct communicator *communicator, int peer, int tag, bool received);

#endif
