/* A PMPI layer that does to message buffers what an InfiniBand stack does when it registers them:
 * it marks their pages as not to be inherited by a child, which splits the mapping that they lie
 * in. */
#include <stdint.h>
#include <sys/mman.h>

#include "collectives.h"
#include "environment.h"

/* Smaller messages are copied, not registered. */
enum { REGISTERED_FROM = 16384 };

static long registered;

/* The members that the list of collectives gives for a receive buffer. */
struct receive {
    const void *buffer, *counts, *types, *displacements, *offsets, *wide_offsets;
    int count;
    MPI_Datatype type;
};

static void register_buffer(const void *buffer, MPI_Count bytes)
{
    if (bytes < REGISTERED_FROM || !buffer || in_place(buffer))
        return;
    size_t into_page = (uintptr_t)buffer % (uintptr_t)getpagesize();
    /* Half, since the first of several uneven blocks can be that short. */
    if (madvise((char *)buffer - into_page, into_page + (size_t)bytes / 2, MADV_DONTFORK) == 0)
        registered++;
}

#define REGISTER(block_bytes, members) \
    register_buffer((struct receive){UNPACK members}.buffer, block_bytes)

#define DEFINE_COLLECTIVE(Name, name, parameters, arguments, block_bytes, senders, receive) \
    int MPI_I##name(UNPACK parameters, MPI_Request *request) \
    { \
        REGISTER(block_bytes, receive); \
        return PMPI_I##name(UNPACK arguments, request); \
    }
COLLECTIVES(DEFINE_COLLECTIVE)

#ifdef PERSISTENT
#define DEFINE_PERSISTENT(Name, name, parameters, arguments, block_bytes, senders, receive) \
    int PERSISTENT(, Name)(UNPACK parameters, MPI_Info info, MPI_Request * request) \
    { \
        REGISTER(block_bytes, receive); \
        return PERSISTENT(P, Name)(UNPACK arguments, info, request); \
    }
COLLECTIVES(DEFINE_PERSISTENT)
#endif

int MPI_Irecv(RECV, int source, int tag, MPI_Comm comm, MPI_Request *request)
{
    register_buffer(rbuf, bytes_of(rcount, rtype));
    return PMPI_Irecv(RECV_ARGS, source, tag, comm, request);
}

int MPI_Finalize(void)
{
    fprintf(stderr, "test layer: registered %ld buffers\n", registered);
    return PMPI_Finalize();
}
