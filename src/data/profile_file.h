/* The profile file: where a program spent its time in MPI (doc/formats.md). */
#ifndef NBC_DATA_PROFILE_FILE_H
#define NBC_DATA_PROFILE_FILE_H

#include "data/run.h"

enum { PROFILE_SITES_MAX = 4096 };

/* The least and the most of a time over the ranks, and who had each. */
struct spread {
    int64_t least_ns, least_rank, most_ns, most_rank;
};

/* Over all the calls at a site, on all the ranks that ran it. */
struct site_sums {
    int64_t ranks, calls;
    int64_t sized, bytes, bytes_min, bytes_max; /* of the calls that have a size */
    int64_t post_ns, completion_ns;             /* a blocking call is all completion */
    int64_t completed, window_ns; /* requests, and the compute from their post to their end */
    int64_t hideable_ns;
    struct spread exposed; /* a rank's post and completion together */
};

/* A place in the code. Texts are "" and the line is NONE where they are unknown. */
struct source {
    const char *module;
    int64_t offset;
    const char *function, *file;
    int64_t line;
};

#define SITE_BLOCKING "blocking"
#define SITE_NONBLOCKING "nonblocking"
#define SITE_PERSISTENT "persistent"
#define SITE_COMPLETION \
    "completion" /* a probe, or a wait for a request whose post was not seen \
                  */

struct site {
    const char *call, *kind;
    struct source place;
    struct source caller; /* in the program, when the place is in a library */
    struct site_sums sums;
};

/* Ends the file. */
struct profile_total {
    int64_t ranks;
    int64_t run_ns; /* from MPI_Init to MPI_Finalize, summed over the ranks */
    struct spread exposed;
    const char *state; /* "complete" */
};

struct profile {
    LIST(struct fact) facts;
    LIST(struct site) sites;
    LIST(struct profile_total) totals;
    struct pool pool;
};

extern const struct record_format profile_format;

/* A profile that was read has exactly one total. Release it even after a failure. */
bool profile_read(const char *path, struct profile *profile, struct error *error);
void profile_release(struct profile *profile);

/* "" when there is none. */
const char *profile_fact(const struct profile *profile, const char *key);

/* Adds other ranks' sums, or with `same_ranks`, more calls of the same ranks. */
void profile_add_sums(struct site_sums *sums, const struct site_sums *more, bool same_ranks);
void profile_widen(struct spread *spread, const struct spread *more);

#endif
