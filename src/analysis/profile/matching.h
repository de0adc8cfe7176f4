/* Finds, for each sample of a part, the other ends of its message or collective, and among them
 * those that it can have waited for. */
#ifndef NBC_ANALYSIS_PROFILE_MATCHING_H
#define NBC_ANALYSIS_PROFILE_MATCHING_H

#include "analysis/profile/clocks.h"
#include "data/profile_file.h"

struct match {
    struct clock_shift shift; /* to the clock that all the ends are compared by */
    double late_until_ns;     /* the last post that it can have waited for, after its own */
    int32_t late;             /* the sample to blame for that, or NONE */
    int32_t busy[2];          /* the samples that may have held it up by computing, or NONE */
    bool whole;               /* every other end is known */
};

struct matching {
    struct match *matches; /* one for each sample; release with free */
    bool wall_clocks_fit;
};

/* The ranks must be in order. */
struct matching matching_find(const struct profile *profile);

/* When `other` was posted, after `own`. Both are samples with one key. */
static inline double matching_posted_after(const struct profile *profile,
                                           const struct match *matches, int64_t own, int64_t other)
{
    return (double)(profile->samples.at[other].posted_ns - profile->samples.at[own].posted_ns) +
           matches[other].shift.ns - matches[own].shift.ns;
}

/* The position among the ranks of the one with that number, or NONE. */
int64_t matching_rank(const struct profile *profile, int64_t index);

/* Where the samples of the exchange that starts at `first` end. */
int64_t matching_exchange_end(const struct profile *profile, int64_t first);

#endif
