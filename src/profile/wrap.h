/* How a wrapper is made.
 *
 * Each call is wrapped under both its names, because Fortran bindings go straight to PMPI_. Only
 * the outermost of a thread's nested wrappers records, so another PMPI tool can stand between the
 * two. */
#ifndef NBC_PROFILE_WRAP_H
#define NBC_PROFILE_WRAP_H

#include "config.h"
#include "profile/recorder.h"

#include <dlfcn.h>

#define UNPACK(...) __VA_ARGS__

/* Defines `next`, the function that a wrapper stands in front of. */
#define FIND_NEXT(symbol) \
    static _Atomic(__typeof__(&(symbol))) found; \
    __typeof__(&(symbol)) next = atomic_load_explicit(&found, memory_order_relaxed); \
    if (!next) \
    found = next = (__typeof__(next))dlsym(RTLD_NEXT, #symbol)

/* `before` and `after` are statements around the real call. The second sees `result` and `timing`.
 */
#define WRAP_ONE(symbol, name, kind, parameters, arguments, before, after) \
    int symbol parameters \
    { \
        FIND_NEXT(symbol); \
        if (!recorder_is_outermost()) \
            return next arguments; \
        static const struct call call = {name, kind}; \
        UNPACK before; \
        struct timing timing = \
            recorder_enter(&call, __builtin_return_address(0), __builtin_frame_address(0)); \
        int result = next arguments; \
        timing.end_ns = clock_now_ns(); \
        UNPACK after; \
        recorder_leave(&timing); \
        return result; \
    }

#define WRAP_AS(prefix, Name, suffix, ...) \
    WRAP_ONE(prefix##Name##suffix, "MPI_" #Name, __VA_ARGS__) \
    WRAP_ONE(P##prefix##Name##suffix, "MPI_" #Name, __VA_ARGS__)

#define WRAP(Name, ...) WRAP_AS(MPI_, Name, , __VA_ARGS__)

#endif
