/* Why one call waited, from the samples of its exchange and their partners' (doc/causes.md). */
#ifndef NBC_ANALYSIS_PROFILE_EXCHANGE_CAUSES_H
#define NBC_ANALYSIS_PROFILE_EXCHANGE_CAUSES_H

#include "analysis/profile/matching.h"
#include "analysis/profile/wait_cause.h"

struct cause_shares {
    double of[WAIT_CAUSES]; /* they add up to 1 */
    double inherited;       /* the part of the late share for which the partner had been held up */
    int32_t partner[2];     /* the sample that was late, and that which was busy; or NONE */
};

/* The samples from `first` to before `end`. */
struct exchange {
    const struct profile *profile;
    const struct match *matches;
    int64_t first, end;
};

/* Of the time in the call that completed them, and of the tests before it. */
struct cause_shares exchange_causes_of_wait(const struct exchange *exchange);
struct cause_shares exchange_causes_of_polls(const struct exchange *exchange);

/* Of the time in one sample's post. */
struct cause_shares exchange_causes_of_post(const struct exchange *exchange, int64_t sample);

#endif
