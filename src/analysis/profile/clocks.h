/* How far the wall clocks of two hosts are apart, from the messages and collectives that both took
 * part in (doc/causes.md). Times are in nanoseconds. */
#ifndef NBC_ANALYSIS_PROFILE_CLOCKS_H
#define NBC_ANALYSIS_PROFILE_CLOCKS_H

#include "base/list.h"

#include <stdbool.h>

/* One end, by its own host's clock. */
struct clock_end {
    int32_t host;
    double posted, wait, done; /* the last is NaN if it was not seen */
    double outside;            /* MPI, between the post and the wait */
    double bytes;              /* that its call waited for */
    bool gives, needs;
    bool needed;   /* it stands for its peer in its exchange */
    bool one_peer; /* which had no other */
};

/* Add it to an end's times to get those of the other end's clock. */
struct clock_shift {
    double ns, error_ns;
};

/* Starts zeroed. */
struct clocks {
    LIST(struct clock_event) events;
};

/* Two ends of one message or collective, on different hosts. `shift` is set by clocks_solve. */
void clocks_add(struct clocks *clocks, const struct clock_end *end, const struct clock_end *other,
                struct clock_shift *shift);

/* `started` has, for each host, when its first rank left MPI_Init. Releases the events. Returns
 * whether the wall clocks could be taken as they are. */
bool clocks_solve(struct clocks *clocks, const double *started, int64_t hosts);

#endif
