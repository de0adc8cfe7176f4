/* Adds the time of each MPI call to its site (doc/profile.md).
 *
 * A preloaded library has no caller to keep its state, so the files of this folder have globals. */
#ifndef NBC_PROFILE_RECORDER_H
#define NBC_PROFILE_RECORDER_H

#include "base/clock.h"
#include "profile/sites.h"

#include <mpi.h>
#include <stdatomic.h>

/* One call, as its wrapper saw it. */
struct timing {
    const struct call *call;
    void *return_address, *frame;
    int64_t start_ns, end_ns;
    bool is_poll; /* it completed nothing */
};

/* Records from now on, or no longer. `threaded` is for MPI_THREAD_MULTIPLE. */
void recorder_switch(bool on, bool threaded);

/* Whether a wrapper should record: the recorder is on, and this thread is in no other wrapper. */
bool recorder_is_outermost(void);

struct timing recorder_enter(const struct call *call, void *return_address, void *frame);
void recorder_leave(const struct timing *timing);

/* Between those two, one of these. A size is NONE when the call has none. */
void recorder_block(const struct timing *timing, int64_t bytes);
void recorder_probe(struct timing *timing);
void recorder_request(const struct timing *timing, MPI_Request handle, int64_t bytes);
void recorder_start(const struct timing *timing, const MPI_Request *before,
                    const MPI_Request *after, int count);
void recorder_poll(struct timing *timing, const MPI_Request *handles, int count);
/* The first `count` of the handles, or those at `indices`. */
void recorder_complete(const struct timing *timing, const MPI_Request *handles, int count,
                       const int *indices);

void recorder_forget(MPI_Request handle);

#endif
