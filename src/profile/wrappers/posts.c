/* The wrappers of the calls that start communication, made from their tables. */
#include "profile/wrappers/wrap.h"

#ifdef HAVE_MPIX_PERSISTENT
#include <mpi-ext.h>
#endif

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own names.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): types and lists take none. */

/* With nothing to move, a collective need not wait for anybody. */
static struct transfer collective(MPI_Comm comm, int role, int64_t bytes)
{
    return transfers_collective(communicators_of(comm), bytes > 0 ? role : 0, bytes);
}

/* For a call that makes or frees something together. */
static void count_collective(const struct event *event, struct communicator *communicator)
{
    struct transfer transfer = transfers_collective(communicator, 0, NONE);
    accounting_block(&recorder, event, &transfer);
}

#define FREES(Name, type, kind) \
    WRAP(Name, KIND_BLOCKING, (type * object), (object), \
         (struct communicator *freed = object ? communicators_take(kind, HANDLE(*object)) : NULL), \
         (count_collective(&event, freed); channels_close(&recorder.channels, freed)))

#define WITH_INFO(prefix, Name, parameters, arguments, made) \
    REQUESTING(prefix, Name, KIND_PERSISTENT, (UNPACK parameters, MPI_Info info), \
               (UNPACK arguments, info), made)
#if defined(HAVE_MPI_PERSISTENT)
#define PERSISTENT_COLLECTIVE(...) WITH_INFO(MPI_, __VA_ARGS__)
#elif defined(HAVE_MPIX_PERSISTENT)
#define PERSISTENT_COLLECTIVE(...) WITH_INFO(MPIX_, __VA_ARGS__)
#else
#define PERSISTENT_COLLECTIVE(...)
#endif

#define OUT const void *out, COUNT out_count, MPI_Datatype out_type
#define OUT_ARGS out, out_count, out_type
#define IN void *in, COUNT in_count, MPI_Datatype in_type
#define IN_ARGS in, in_count, in_type
#define SENT sizes_of(out_count, out_type)
#define RECEIVED sizes_of(in_count, in_type)

#define SUFFIX
#define COUNT int
#define OFFSET int
#include "profile/wrappers/calls.h"
#include "profile/wrappers/communicator_calls.h"
#include "profile/wrappers/file_calls.h"
#include "profile/wrappers/window_calls.h"

#ifdef HAVE_MPI_LARGE_COUNTS
#undef SUFFIX
#undef COUNT
#undef OFFSET
#define SUFFIX _c
#define COUNT MPI_Count
#define OFFSET MPI_Aint
#define LARGE_COUNTS
/* NOLINTBEGIN(readability-duplicate-include) */
#include "profile/wrappers/calls.h"
#include "profile/wrappers/file_calls.h"
#include "profile/wrappers/window_calls.h"
/* NOLINTEND(readability-duplicate-include) */
#endif

/* NOLINTEND(bugprone-macro-parentheses) */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
