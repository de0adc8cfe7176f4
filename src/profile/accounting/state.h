/* All that one rank's accounting keeps between calls. */
#ifndef NBC_PROFILE_ACCOUNTING_STATE_H
#define NBC_PROFILE_ACCOUNTING_STATE_H

#include "profile/accounting/index.h"
#include "profile/accounting/sampling.h"

/* Starts zeroed. */
struct accounting {
    struct message (*read_status)(const void *status); /* of a receive; the caller sets it */
    struct table_index index;
    struct channels channels;
    int threads_inside;
    int64_t left_ns;            /* when the last of them left MPI */
    struct site_sums uncounted; /* takes what lies outside the window */
    struct sampling sampling;
    struct requests requests;
};

#endif
