/* The table of collectives. A row describes how data moves; buffers, payload checks and timing
 * all follow from that. */
#ifndef NBC_COMM_COLLECTIVE_H
#define NBC_COMM_COLLECTIVE_H

#include "config.h"
#include "plan/settings.h"

#include <mpi.h>

#if defined(HAVE_MPI_PERSISTENT) || defined(HAVE_MPIX_PERSISTENT)
#define COLLECTIVE_HAS_PERSISTENT true
#else
#define COLLECTIVE_HAS_PERSISTENT false
#endif

#ifdef HAVE_MPI_LARGE_COUNTS
#define COLLECTIVE_HAS_LARGE_COUNTS true
#else
#define COLLECTIVE_HAS_LARGE_COUNTS false
#endif

enum trait {
    NO_DATA = 1 << 0,
    SENDS_EACH = 1 << 1,    /* a different block for each peer */
    RECEIVES_EACH = 1 << 2, /* a block from each peer */
    ROOT_SENDS = 1 << 3,
    ROOT_RECEIVES = 1 << 4,
    ONE_BUFFER = 1 << 5,
    REDUCES = 1 << 6,
    PREFIX = 1 << 7, /* over the ranks up to one's own */
    EXCLUSIVE = 1 << 8,
    NEIGHBOURS = 1 << 9,      /* peers are the neighbours on a periodic grid */
    VECTOR = 1 << 10,         /* counts may differ */
    BYTE_OFFSETS = 1 << 11,   /* the w forms */
    POINT_TO_POINT = 1 << 12, /* two requests for each neighbour */
    ROOTED = ROOT_SENDS | ROOT_RECEIVES,
};

enum form { FORM_BLOCKING, FORM_NONBLOCKING, FORM_PERSISTENT };

/* The same counts, as the plain calls and as the _c calls take them. */
#define COUNTS(count_type, offset_type) \
    struct { \
        __typeof__(count_type) block, *send, *receive; \
        __typeof__(offset_type) *send_at, *receive_at; \
    }

/* The arguments of one call. */
struct call {
    void *send, *receive;
    MPI_Datatype type, *types;
    MPI_Op op;
    int root;
    MPI_Comm comm;
    int peers, *neighbours;
    bool large;
    COUNTS(int, int) narrow;
    COUNTS(MPI_Count, MPI_Aint) wide;
    MPI_Aint extent;
};

struct collective {
    const char *name; /* NULL ends the table */
    unsigned traits;
    void (*issue)(const struct call *call, enum form form, MPI_Request *requests);
};

extern const struct collective collectives[];

const struct collective *collective_find(const char *name);
enum datatype collective_datatype(const struct collective *collective,
                                  const struct settings *settings);

#endif
