#include "analysis/run/axes.h"

#include <stdlib.h>

static int by_column(const void *left, const void *right)
{
    const struct result *a = *(struct result *const *)left, *b = *(struct result *const *)right;
    return ORDER(a->series.index, b->series.index) ?: ORDER(a->cell.comp_target_ns, b->cell.comp_target_ns) ?: ORDER(a->cell.matched, b->cell.matched);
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

static int by_size(const void *left, const void *right)
{
    const struct result *a = *(struct result *const *)left, *b = *(struct result *const *)right;
    return ORDER(a->series.index, b->series.index) ?: ORDER(a->cell.bytes, b->cell.bytes);
}

static struct result *nearest_of(struct result *const *cells, int64_t count)
{
    struct result *best = cells[0];
    for (int64_t i = 1; i < count; i++)
        best = results_imbalance(cells[i]) < results_imbalance(best) ? cells[i] : best;
    return best;
}

/* Keeps only the cells that are nearest the diagonal in their rows, and marks one for each size. */
static void mark_size_curves(struct result **cells, int64_t all)
{
    int64_t count = 0;
    for (int64_t i = 0; i < all; i++)
        if (cells[i]->nearest_diagonal)
            cells[count++] = cells[i];
    qsort(cells, (size_t)count, sizeof(struct result *), by_size);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_size(&cells[first], &cells[end]) == 0)
            end++;
        nearest_of(cells + first, end - first)->on_size_curve = true;
    }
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
        nearest_of(cells + first, end - first)->nearest_diagonal = true;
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
    mark_size_curves(cells, count);
    free(cells);
}
