/* Where one rank's blocks lie, for a collective at one size. Makes no MPI call. */
#ifndef NBC_COMM_LAYOUT_H
#define NBC_COMM_LAYOUT_H

#include "comm/collective.h"

/* What does not change with the size. */
struct shape {
    unsigned traits;
    int rank, ranks, peers;
    const int *neighbours; /* NULL when every rank is a peer */
    int64_t element_bytes, extent_bytes;
    bool uneven, in_place, any_root; /* any_root: this rank is the root, or will be in its turn */
};

/* The blocks that a rank sends, or those that it receives, packed in peer order. */
struct side {
    int blocks;
    int64_t *counts; /* in elements; room for `peers` */
    int64_t elements;
};

struct layout {
    int64_t block; /* elements of one block, before any unevenness */
    struct side send, receive;
    int64_t send_bytes, receive_bytes; /* the room that each side needs on this rank */
    int64_t moved_bytes;
    bool large; /* some count or offset is past 32 bits on some rank */
};

/* False when the buffers would be past any memory. */
bool layout_compute(const struct shape *shape, int64_t bytes, struct layout *layout);

int layout_peer(const struct shape *shape, int block);

/* This rank's part, for a given root. */
bool layout_sends(const struct shape *shape, int root);
bool layout_receives(const struct shape *shape, int root);
bool layout_in_place(const struct shape *shape, int root);

#endif
