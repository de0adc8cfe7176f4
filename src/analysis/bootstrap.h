/* The block bootstrap: intervals that assume no distribution, for samples that are alike when
 * they are close in time. Whole blocks of consecutive rounds are drawn, never single samples. */
#ifndef NBC_ANALYSIS_BOOTSTRAP_H
#define NBC_ANALYSIS_BOOTSTRAP_H

#include "analysis/stats.h"
#include "base/random.h"

enum {
    BOOTSTRAP_DRAWS = 400,
    /* The range of fewer than six values does not hold their median 95 times in 100. */
    BOOTSTRAP_BLOCKS_MIN = 6,
    BOOTSTRAP_BLOCKS_MAX = 24,
};

/* How many blocks that many rounds make. */
int64_t bootstrap_blocks(int64_t rounds);

/* How many times each block appears in one more draw. */
void bootstrap_draw(struct random *random, int64_t blocks, int64_t weights[BOOTSTRAP_BLOCKS_MAX]);

/* The interval from a statistic's value in every draw; sorts `draws`. */
struct estimate bootstrap_interval(double value, double draws[BOOTSTRAP_DRAWS], int64_t blocks);

#endif
