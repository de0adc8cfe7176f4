#include "comm/collective.h"

/* MPI ends the job on an error, with its own message, so no call here returns one. */

#if defined(HAVE_MPI_PERSISTENT)
#define INIT(name, suffix, ...) MPI_##name##_init##suffix(__VA_ARGS__, MPI_INFO_NULL, requests)
#elif defined(HAVE_MPIX_PERSISTENT)
#include <mpi-ext.h>
#define INIT(name, suffix, ...) MPIX_##name##_init##suffix(__VA_ARGS__, MPI_INFO_NULL, requests)
#else
#define INIT(name, suffix, ...) (void)0
#endif

#define FORMS(name, iname, suffix, ...) \
    if (form == FORM_BLOCKING) \
        MPI_##name##suffix(__VA_ARGS__); \
    else if (form == FORM_NONBLOCKING) \
        MPI_##iname##suffix(__VA_ARGS__, requests); \
    else \
        INIT(name, suffix, __VA_ARGS__)

/* The _c calls are used only where they are needed: tools and libraries tune the plain ones. */
#ifdef HAVE_MPI_LARGE_COUNTS
#define IF_LARGE(...) \
    if (c->large) { \
        const __typeof__(c->wide) *n = &c->wide; \
        __VA_ARGS__; \
        return; \
    }
#else
#define IF_LARGE(...)
#endif

/* Defines a collective's function from its arguments, in terms of the call `c` and its counts `n`.
 */
#define DEFINE(name, iname, ...) \
    static void issue_##name(const struct call *c, enum form form, MPI_Request *requests) \
    { \
        IF_LARGE(FORMS(name, iname, _c, __VA_ARGS__, c->comm)) \
        const __typeof__(c->narrow) *n = &c->narrow; \
        FORMS(name, iname, , __VA_ARGS__, c->comm); \
    }

#define SEND c->send, n->block, c->type
#define SEND_OWN c->send, n->send[0], c->type
#define SEND_EACH c->send, n->send, n->send_at
#define RECEIVE c->receive, n->block, c->type
#define RECEIVE_EACH c->receive, n->receive, n->receive_at
#define REDUCE c->send, c->receive, n->block, c->type, c->op

DEFINE(Bcast, Ibcast, SEND, c->root)
DEFINE(Reduce, Ireduce, REDUCE, c->root)
DEFINE(Allreduce, Iallreduce, REDUCE)
DEFINE(Scan, Iscan, REDUCE)
DEFINE(Exscan, Iexscan, REDUCE)
DEFINE(Reduce_scatter_block, Ireduce_scatter_block, REDUCE)
DEFINE(Reduce_scatter, Ireduce_scatter, c->send, c->receive, n->send, c->type, c->op)
DEFINE(Gather, Igather, SEND, RECEIVE, c->root)
DEFINE(Gatherv, Igatherv, SEND_OWN, RECEIVE_EACH, c->type, c->root)
DEFINE(Scatter, Iscatter, SEND, RECEIVE, c->root)
DEFINE(Scatterv, Iscatterv, SEND_EACH, c->type, c->receive, n->receive[0], c->type, c->root)
DEFINE(Allgather, Iallgather, SEND, RECEIVE)
DEFINE(Allgatherv, Iallgatherv, SEND_OWN, RECEIVE_EACH, c->type)
DEFINE(Alltoall, Ialltoall, SEND, RECEIVE)
DEFINE(Alltoallv, Ialltoallv, SEND_EACH, c->type, RECEIVE_EACH, c->type)
DEFINE(Alltoallw, Ialltoallw, SEND_EACH, c->types, RECEIVE_EACH, c->types)
DEFINE(Neighbor_allgather, Ineighbor_allgather, SEND, RECEIVE)
DEFINE(Neighbor_allgatherv, Ineighbor_allgatherv, SEND_OWN, RECEIVE_EACH, c->type)
DEFINE(Neighbor_alltoall, Ineighbor_alltoall, SEND, RECEIVE)
DEFINE(Neighbor_alltoallv, Ineighbor_alltoallv, SEND_EACH, c->type, RECEIVE_EACH, c->type)
DEFINE(Neighbor_alltoallw, Ineighbor_alltoallw, c->send, n->send, c->wide.send_at, c->types,
       c->receive, n->receive, c->wide.receive_at, c->types)

static void issue_Barrier(const struct call *c, enum form form, MPI_Request *requests)
{
    FORMS(Barrier, Ibarrier, , c->comm);
}

enum direction { RECEIVING, SENDING };

/* Block `to` goes out one way along an axis while block `from` comes in from the other. A blocking
 * shift does both at once. */
#define SHIFT(suffix) \
    char *out = (char *)c->send + c->extent * c->wide.send_at[to]; \
    char *in = (char *)c->receive + c->extent * c->wide.receive_at[from]; \
    int target = c->neighbours[to], source = c->neighbours[from]; \
    if (form == FORM_BLOCKING) \
        MPI_Sendrecv##suffix(out, n->block, c->type, target, to, in, n->block, c->type, source, \
                             to, c->comm, MPI_STATUS_IGNORE); \
    else if (direction == RECEIVING) \
        (form == FORM_NONBLOCKING ? MPI_Irecv##suffix : MPI_Recv_init##suffix)( \
            in, n->block, c->type, source, to, c->comm, request); \
    else \
        (form == FORM_NONBLOCKING ? MPI_Isend##suffix : MPI_Send_init##suffix)( \
            out, n->block, c->type, target, to, c->comm, request)

static void shift(const struct call *c, enum form form, enum direction direction, int to,
                  MPI_Request *request)
{
    int from = to ^ 1;
    IF_LARGE(SHIFT(_c))
    const __typeof__(c->narrow) *n = &c->narrow;
    SHIFT();
}

/* All receives are posted first, as programs do, so that no message arrives unexpected. */
static void issue_halo(const struct call *c, enum form form, MPI_Request *requests)
{
    for (int side = 0; side < c->peers && form != FORM_BLOCKING; side++)
        shift(c, form, RECEIVING, side, &requests[side]);
    for (int side = 0; side < c->peers; side++)
        shift(c, form, SENDING, side, &requests[c->peers + side]);
}

#define BOTH_EACH (SENDS_EACH | RECEIVES_EACH)

const struct collective collectives[] = {
    {"ibarrier", NO_DATA, issue_Barrier},
    {"ibcast", ROOT_SENDS | ONE_BUFFER, issue_Bcast},
    {"ireduce", ROOT_RECEIVES | REDUCES, issue_Reduce},
    {"iallreduce", REDUCES, issue_Allreduce},
    {"igather", ROOT_RECEIVES | RECEIVES_EACH, issue_Gather},
    {"igatherv", ROOT_RECEIVES | RECEIVES_EACH | VECTOR, issue_Gatherv},
    {"iscatter", ROOT_SENDS | SENDS_EACH, issue_Scatter},
    {"iscatterv", ROOT_SENDS | SENDS_EACH | VECTOR, issue_Scatterv},
    {"iallgather", RECEIVES_EACH, issue_Allgather},
    {"iallgatherv", RECEIVES_EACH | VECTOR, issue_Allgatherv},
    {"ialltoall", BOTH_EACH, issue_Alltoall},
    {"ialltoallv", BOTH_EACH | VECTOR, issue_Alltoallv},
    {"ialltoallw", BOTH_EACH | VECTOR | BYTE_OFFSETS, issue_Alltoallw},
    {"ireduce_scatter", REDUCES | SENDS_EACH | VECTOR, issue_Reduce_scatter},
    {"ireduce_scatter_block", REDUCES | SENDS_EACH, issue_Reduce_scatter_block},
    {"iscan", REDUCES | PREFIX, issue_Scan},
    {"iexscan", REDUCES | PREFIX | EXCLUSIVE, issue_Exscan},
    {"ineighbor_allgather", NEIGHBOURS | RECEIVES_EACH, issue_Neighbor_allgather},
    {"ineighbor_allgatherv", NEIGHBOURS | RECEIVES_EACH | VECTOR, issue_Neighbor_allgatherv},
    {"ineighbor_alltoall", NEIGHBOURS | BOTH_EACH, issue_Neighbor_alltoall},
    {"ineighbor_alltoallv", NEIGHBOURS | BOTH_EACH | VECTOR, issue_Neighbor_alltoallv},
    {"ineighbor_alltoallw", NEIGHBOURS | BOTH_EACH | VECTOR | BYTE_OFFSETS,
     issue_Neighbor_alltoallw},
    {"halo", NEIGHBOURS | BOTH_EACH | POINT_TO_POINT, issue_halo},
    {0},
};
