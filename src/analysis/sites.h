/* What a profile says of each call site, and of the whole run (doc/profile.md). */
#ifndef NBC_ANALYSIS_SITES_H
#define NBC_ANALYSIS_SITES_H

#include "data/profile_file.h"

enum site_class {
    SITE_WAITS_BESIDE_COMPUTE, /* a setting, or polling, may hide it */
    SITE_HAS_NO_COMPUTE,       /* between its post and its wait */
    SITE_BLOCKS,
};

/* Times are means over the ranks that ran the site. */
struct site_result {
    struct site site;
    double calls, bytes, window_us;
    double post_s, completion_s, exposed_s, hideable_s;
    double exposed_percent;   /* of the time of all ranks */
    double rank_share;        /* of the ranks, those that ran it */
    bool is_half_of_exchange; /* a send or a receive, where sendrecv has both */
    enum site_class class;
    bool uneven;           /* the ranks' exposed times differ widely */
    const char *operation; /* that bench_nbc has for it, or "" */
};

struct site_results {
    LIST(struct site_result) rows; /* the most exposed first */
    int64_t top;                   /* how many of them are worth a word */
    double run_s, exposed_percent, hideable_percent;
    struct pool pool;
};

void sites_build(const struct profile *profile, struct site_results *results);
void sites_release(struct site_results *results);

/* The cell of bench_nbc that stands for a site. Both are at least 1. */
int64_t sites_cell_bytes(const struct site_result *site);
int64_t sites_cell_compute_ns(const struct site_result *site);

/* How far apart a site and a cell are, as a factor of size or of compute; infinite for another
 * operation. */
double sites_distance(const struct site_result *site, const char *operation, int64_t bytes,
                      double compute_us);

#endif
