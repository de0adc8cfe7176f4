/* Gives each message and collective a number that all its ends agree on, without a word between
 * them: MPI matches in order, so the nth send on a channel meets the nth receive. A channel is a
 * communicator, two ranks and a tag. */
#ifndef NBC_PROFILE_ACCOUNTING_CHANNELS_H
#define NBC_PROFILE_ACCOUNTING_CHANNELS_H

#include "base/map.h"
#include "profile/accounting/events.h"

/* Of all of a rank's communicators together. */
enum { CHANNELS_MAX = 24000, CHANNELS_PEERS_MAX = 12000 };

/* How recently something completed, and how long things have lately been apart. */
struct pace {
    int64_t done_ns, weight_ns;
    int64_t waited_ns; /* by the rank, anywhere, up to then */
};

/* The traffic with one peer, or a communicator's collectives. */
struct link {
    struct pace paces[2]; /* sent, and received */
    int64_t exchange;     /* the last that needed this peer */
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
    struct map numbers, links;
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

/* Drops one reference. Takes NULL too. */
void channels_close(struct channels *channels, struct communicator *communicator);

/* The count of that channel's messages so far, for the caller to raise. NULL past the limit. */
int64_t *channels_count(struct channels *channels, struct communicator *communicator, int peer,
                        int tag, bool received);

/* NULL past the limit. */
struct link *channels_link(struct channels *channels, struct communicator *communicator, int peer);

/* The same at both ends of a channel. */
uint64_t channels_key(const struct communicator *communicator, int peer, int tag, bool received);

#endif
