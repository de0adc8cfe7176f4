#include "analysis/axes.h"

#include <stdlib.h>

static int by_column(const void *left, const void *right)
{
    const struct result *a = *(struct result *const *)left, *b = *(struct result *const *)right;
    const int64_t keys[][2] = {{a->series.index, b->series.index},
                               {a->cell.comp_target_ns, b->cell.comp_target_ns},
                               {a->cell.matched, b->cell.matched}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static double median_of(struct result *const *cells, int64_t count, enum metric metric)
{
    double *times = NEW(double, count);
    for (int64_t i = 0; i < count; i++)
        times[i] = cells[i]->metrics[metric].value;
    double median = stats_median(times, count);
    free(times);
    return median;
}

void axes_measure(struct results *results)
{
    int64_t count = results->cells.count;
    struct result **cells = NEW(struct result *, count);
    for (int64_t i = 0; i < count; i++)
        cells[i] = &results->cells.at[i];
    for (int64_t first = 0, end = 0; first < count;) {
        while (end < count && results_same_row(cells[first], cells[end]))
            end++;
        for (double us = median_of(cells + first, end - first, METRIC_COMM); first < end; first++)
            cells[first]->row_comm_us = us;
    }
    qsort(cells, (size_t)count, sizeof(struct result *), by_column);
    for (int64_t first = 0, end = 0; first < count;) {
        while (end < count && by_column(&cells[first], &cells[end]) == 0)
            end++;
        for (double us = median_of(cells + first, end - first, METRIC_COMP); first < end; first++)
            cells[first]->column_comp_us = us;
    }
    free(cells);
}
