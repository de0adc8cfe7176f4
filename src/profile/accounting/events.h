/* What the wrappers tell the accounting of a call. Nothing in this folder knows MPI or reads a
 * clock. */
#ifndef NBC_PROFILE_ACCOUNTING_EVENTS_H
#define NBC_PROFILE_ACCOUNTING_EVENTS_H

#include "profile/accounting/tables.h"

struct call {
    const char *name;
    enum call_kind kind;
    int32_t text; /* the name's position in the tables, once it has one */
};

/* A thread's own state. Starts zeroed. */
struct thread {
    bool known;
    int32_t group;
    int64_t left_ns;   /* its last call */
    int64_t mpi_ns;    /* so far. The clock less this is the thread's compute. */
    int64_t hiding_ns; /* its compute up to here already counts as hiding some wait */
    struct {
        struct call *call; /* NULL unless the last call was a test or probe that found nothing */
        int32_t path;
        int64_t from_ns; /* the start of the first such call with no compute since */
        uint64_t handle; /* of the request that it tested, or 0 */
    } polling;
    struct {
        int32_t path, site; /* the site is 0 unless the last call completed a request */
    } completed;
};

struct event {
    struct thread *thread;
    struct call *call;
    int32_t path;
    int64_t called_ns;        /* before the path was found, which can be slow the first time */
    int64_t start_ns, end_ns; /* of the library's own call */
    bool slept;               /* the thread has not computed since its last call */
    int64_t waiting_ns;       /* set by the accounting: the start, or that of the polls before it */
};

enum { PEER_NONE = -1, PEER_ANY = -2 };

/* Tags that no program can give: a receive's wildcard, and those of the messages that stand for a
 * neighbourhood collective and for the start and end of a one-sided epoch. */
enum { TAG_ANY = -1, TAG_NEIGHBOURS = -2, TAG_EXPOSED = -3, TAG_ACCESSED = -4 };

struct peers {
    int count;
    int *at;
};

struct message {
    int peer, tag;
    int64_t bytes;
    const struct peers *several; /* in place of the peer, or NULL; the communicator owns it */
};

#define NO_MESSAGE ((struct message){.peer = PEER_NONE})

enum pattern {
    PATTERN_MESSAGES,    /* `out`, `in` or both */
    PATTERN_PARTITIONED, /* the same, but matched once, when the request is made */
    PATTERN_PROBE,       /* waits for `in`, and leaves it */
    PATTERN_COLLECTIVE,
    PATTERN_NO_PARTNER, /* all its time is transfer, as in a put or a write to a file */
    PATTERN_UNKNOWN,    /* it has a partner that posts nothing, or that is not known */
};

/* What a call asks MPI to do. */
struct transfer {
    enum pattern pattern;
    int role;                          /* in a collective */
    struct communicator *communicator; /* NULL if there is none */
    int64_t bytes; /* one block, or NONE. For a message, `out` or `in` tells instead. */
    struct message out, in;
};

/* How a request ended. */
struct outcome {
    uint64_t handle;
    bool failed;        /* or was cancelled: no message came */
    const void *status; /* NULL if a receive got just what it was posted for */
};

#endif
