/* The requests that have been made and not yet completed or freed. The caller holds the recorder's
 * lock.
 *
 * A handle is no key. Small sends that are complete at once share one, and a freed one comes back,
 * under threads even before its last use has been recorded. So a handle has a queue, oldest first.
 */
#ifndef NBC_PROFILE_PENDING_H
#define NBC_PROFILE_PENDING_H

#include "profile/sites.h"

#include <mpi.h>

struct pending {
    MPI_Request handle;
    const struct call *call;
    struct site_record *site; /* where it was posted or started; NULL while it is inactive */
    const void *thread;       /* that did so */
    int64_t bytes;
    int64_t posted_ns, posted_compute_ns; /* by the clock, and by that thread's compute so far */
    int64_t polled_ns;                    /* in tests that did not complete it */
    struct pending *earlier, *later;      /* in its bucket */
};

/* A zeroed one with that handle. NULL when there are too many. */
struct pending *pending_add(MPI_Request handle);

/* The oldest with that handle, or NULL. */
struct pending *pending_find(MPI_Request handle);

void pending_remove(struct pending *pending);

#endif
