#include "analysis/stats.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void stats_sort(double *values, int64_t count)
{
    if (count > 1)
        qsort(values, (size_t)count, sizeof *values, ascending);
}

double stats_quantile(double *values, int64_t count, double fraction)
{
    if (count == 0)
        return NAN;
    stats_sort(values, count);
    double place = fraction * (double)(count - 1);
    int64_t below = (int64_t)place;
    if (below == count - 1)
        return values[below];
    return values[below] + (place - (double)below) * (values[below + 1] - values[below]);
}

double stats_median(double *values, int64_t count)
{
    return stats_quantile(values, count, 0.5);
}

double stats_spread(double *values, int64_t count)
{
    return (stats_quantile(values, count, 0.75) - stats_quantile(values, count, 0.25)) /
           stats_median(values, count);
}

double stats_student(int64_t freedom)
{
    static const double few[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571};
    if (freedom <= 5)
        return few[freedom < 0 ? 0 : freedom];
    /* Fisher's expansion about the normal quantile, good to 0.001 from here on. */
    double n = (double)freedom;
    return 1.959964 + (2.372271 + (2.822499 + (2.555850 + 1.589534 / n) / n) / n) / n;
}

struct estimate stats_mean(const double *values, int64_t count)
{
    double n = (double)count, mean = count ? 0 : NAN, squares = 0;
    for (int64_t i = 0; i < count; i++)
        mean += values[i] / n;
    for (int64_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    double half = stats_student(count - 1) * sqrt(squares / (n - 1) / n);
    return (struct estimate){mean, mean - half, mean + half};
}

double stats_half_width(struct estimate estimate)
{
    return (estimate.high - estimate.low) / 2;
}
