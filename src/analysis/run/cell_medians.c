#include "analysis/run/cell_medians.h"

#include <math.h>
#include <stdlib.h>

struct entry {
    int64_t cell, amount;
};

static int by_cell_then_amount(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return ORDER(a->cell, b->cell) ?: ORDER(a->amount, b->amount);
}

/* Sets `amount` to `median`, and `dependant` in proportion. */
static void rescale(int64_t *amount, int64_t *dependant, int64_t median)
{
    if (*amount > 0 && *dependant > 0)
        *dependant = llround(fmin((double)*dependant * (double)median / (double)*amount, 1e18));
    *amount = median;
}

static void take_medians(const struct run *run, bool of_work, struct cell *cells)
{
    int64_t count = run->visits.count;
    struct entry *entries = NEW(struct entry, count);
    for (int64_t i = 0; i < count; i++) {
        const struct visit *visit = &run->visits.at[i];
        entries[i] = (struct entry){visit->cell, of_work ? visit->work : visit->bytes};
    }
    qsort(entries, (size_t)count, sizeof *entries, by_cell_then_amount);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].cell == entries[first].cell)
            end++;
        struct cell *cell = &cells[entries[first].cell];
        int64_t median = entries[(first + end - 1) / 2].amount;
        if (of_work)
            rescale(&cell->work, &cell->calibrated_ns, median);
        else
            rescale(&cell->bytes, &cell->moved_bytes, median);
    }
    free(entries);
}

struct cell *cell_medians(const struct run *run)
{
    struct cell *cells = NEW(struct cell, run->cells.count);
    for (int64_t i = 0; i < run->cells.count; i++)
        cells[i] = run->cells.at[i];
    take_medians(run, false, cells);
    take_medians(run, true, cells);
    return cells;
}
