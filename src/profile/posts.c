/* The wrappers of the calls that start communication, made from their table. */
#include "profile/sizes.h"
#include "profile/wrap.h"

#ifdef HAVE_MPIX_PERSISTENT
#include <mpi-ext.h>
#endif

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own names.
 */

/* Expands the suffix first. */
#define WRAP_SUFFIXED(...) WRAP_AS(__VA_ARGS__)
#define IF_DONE(call) (if (result == MPI_SUCCESS)(call))

#define BLOCKING(Name, parameters, arguments, bytes) \
    WRAP_SUFFIXED(MPI_, Name, SUFFIX, KIND_BLOCKING, parameters, arguments, (), \
                  IF_DONE(recorder_block(&timing, bytes)))

#define REQUESTING(prefix, Name, kind, parameters, arguments, bytes) \
    WRAP_SUFFIXED(prefix, Name, SUFFIX, kind, (UNPACK parameters, MPI_Request * request), \
                  (UNPACK arguments, request), (), \
                  IF_DONE(recorder_request(&timing, *request, bytes)))

#define NONBLOCKING(Name, ...) REQUESTING(MPI_, Name, KIND_NONBLOCKING, __VA_ARGS__)
#define PERSISTENT(Name, ...) REQUESTING(MPI_, Name, KIND_PERSISTENT, __VA_ARGS__)

#define WITH_INFO(prefix, Name, parameters, arguments, bytes) \
    REQUESTING(prefix, Name, KIND_PERSISTENT, (UNPACK parameters, MPI_Info info), \
               (UNPACK arguments, info), bytes)
#if defined(HAVE_MPI_PERSISTENT)
#define PERSISTENT_COLLECTIVE(...) WITH_INFO(MPI_, __VA_ARGS__)
#elif defined(HAVE_MPIX_PERSISTENT)
#define PERSISTENT_COLLECTIVE(...) WITH_INFO(MPIX_, __VA_ARGS__)
#else
#define PERSISTENT_COLLECTIVE(...)
#endif

#define SUFFIX
#define COUNT int
#define OFFSET int
#include "profile/calls.h"

#ifdef HAVE_MPI_LARGE_COUNTS
#undef SUFFIX
#undef COUNT
#undef OFFSET
#define SUFFIX _c
#define COUNT MPI_Count
#define OFFSET MPI_Aint
#define LARGE_COUNTS
#include "profile/calls.h" /* NOLINT(readability-duplicate-include) */
#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
