#include "analysis/bootstrap.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Sampling stops when an interval looks narrow, which favours those that are too narrow. This is
 * about what a test that is looked at five times needs over one that is looked at once. */
#define REPEATED_LOOKS 1.2

int64_t bootstrap_blocks(int64_t rounds)
{
    /* Blocks grow both in number and in length, so that slow drift ends up inside them. */
    int64_t blocks = llround(2.5 * sqrt((double)rounds));
    return MIN(rounds, MIN(MAX(blocks, 8), BOOTSTRAP_BLOCKS_MAX));
}

void bootstrap_draw(struct random *random, int64_t blocks, int64_t weights[BOOTSTRAP_BLOCKS_MAX])
{
    memset(weights, 0, BOOTSTRAP_BLOCKS_MAX * sizeof *weights);
    for (int64_t i = 0; i < blocks; i++)
        weights[random_below(random, blocks)]++;
}

struct estimate bootstrap_interval(double value, double draws[BOOTSTRAP_DRAWS], int64_t blocks)
{
    struct estimate none = {value, NAN, NAN};
    if (blocks < BOOTSTRAP_BLOCKS_MIN || !isfinite(value))
        return none;
    for (int i = 0; i < BOOTSTRAP_DRAWS; i++)
        if (!isfinite(draws[i]))
            return none;
    /* Plain percentiles are too narrow with few blocks. Go as far into the tails as Student's t
     * would (the expanded percentile interval). */
    double n = (double)blocks, reach = sqrt(n / (n - 1)) * stats_student(blocks - 1);
    int tail = (int)(erfc(reach / M_SQRT2) / 2 * BOOTSTRAP_DRAWS);
    stats_sort(draws, BOOTSTRAP_DRAWS);
    double below = fmax(0, value - draws[tail]),
           above = fmax(0, draws[BOOTSTRAP_DRAWS - 1 - tail] - value);
    return (struct estimate){value, value - REPEATED_LOOKS * below, value + REPEATED_LOOKS * above};
}
