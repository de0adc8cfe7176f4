#include "analysis/ranks.h"

#include "analysis/cell_medians.h"
#include "analysis/stats.h"

#include <math.h>
#include <stdlib.h>

static int by_cell(const void *left, const void *right)
{
    const struct rank_sums *a = left, *b = right;
    return ORDER(a->cell, b->cell) ?: ORDER(a->rank, b->rank);
}

static int by_series(const void *left, const void *right)
{
    const struct rank_result *a = left, *b = right;
    return ORDER(a->series, b->series) ?: ORDER(a->rank, b->rank);
}

/* Folds `more` into the means of `row`. */
static void merge(struct rank_result *row, const struct rank_result *more)
{
    row->samples += more->samples;
    double weight = (double)more->samples / (double)row->samples;
    row->work_units += weight * (more->work_units - row->work_units);
    row->comm_us += weight * (more->comm_us - row->comm_us);
    row->comp_us += weight * (more->comp_us - row->comp_us);
    row->overlapped_us += weight * (more->overlapped_us - row->overlapped_us);
    row->call_us += weight * (more->call_us - row->call_us);
    row->wait_us += weight * (more->wait_us - row->wait_us);
    row->last_share += weight * (more->last_share - row->last_share);
}

static struct rank_result means(const struct run *run, int64_t launch, const struct cell *cell,
                                const struct rank_sums *sums)
{
    double n = (double)sums->visits;
    return (struct rank_result){
        .launch = launch,
        .series = cell->series,
        .rank = sums->rank,
        .collective = run->series.at[cell->series].collective,
        .host = run->hosts.at[run->ranks.at[sums->rank].host].name,
        .bytes = cell->bytes,
        .comp_target_us = (double)cell->comp_target_ns / 1e3,
        .samples = sums->visits,
        .work_units = (double)sums->units / n,
        .comm_us = (double)sums->comm_ns / n / 1e3,
        .comp_us = (double)sums->comp_ns / n / 1e3,
        .overlapped_us = (double)sums->overlapped_ns / n / 1e3,
        .call_us = (double)sums->call_ns / n / 1e3,
        .wait_us = (double)sums->wait_ns / n / 1e3,
        .last_share = (double)sums->last / n,
    };
}

/* Up to format version 2, ranks did different amounts of work. */
static double unit_ns(const struct rank_result *row)
{
    return 1e3 * row->comp_us / fmax(row->work_units, 1);
}

static void relate(struct rank_result *rows, int64_t count)
{
    double *comm = NEW(double, 2 * count), *comp = comm + count;
    for (int64_t i = 0; i < count; i++) {
        comm[i] = rows[i].comm_us;
        comp[i] = unit_ns(&rows[i]);
    }
    stats_sort(comm, count);
    stats_sort(comp, count);
    /* The lower median, so that one slow rank of two stands out in full. */
    for (int64_t i = 0; i < count; i++) {
        rows[i].comm_relative = rows[i].comm_us / fmax(comm[(count - 1) / 2], 1e-3);
        rows[i].comp_relative = unit_ns(&rows[i]) / fmax(comp[(count - 1) / 2], 1e-3);
    }
    free(comm);
}

void ranks_by_cell(const struct run *run, int64_t launch, struct rank_results *results)
{
    int64_t count = run->rank_sums.count, first = results->rows.count;
    struct rank_sums *rank_sums = NEW(struct rank_sums, count);
    for (int64_t i = 0; i < count; i++)
        rank_sums[i] = run->rank_sums.at[i];
    qsort(rank_sums, (size_t)count, sizeof *rank_sums, by_cell);
    struct cell *cells = cell_medians(run);
    struct rank_result *row = NULL;
    for (int64_t i = 0; i < count; i++) {
        struct rank_result more = means(run, launch, &cells[rank_sums[i].cell], &rank_sums[i]);
        if (row && by_cell(&rank_sums[i - 1], &rank_sums[i]) == 0)
            merge(row, &more);
        else
            *(row = LIST_ADD(results->rows)) = more;
        if (i + 1 == count || rank_sums[i + 1].cell != rank_sums[i].cell) {
            relate(results->rows.at + first, results->rows.count - first);
            first = results->rows.count;
        }
    }
    free(cells);
    free(rank_sums);
}

static struct rank_result total(const struct rank_result *cells, int64_t count)
{
    struct rank_result row = cells[0];
    double *comm = NEW(double, 2 * count), *comp = comm + count;
    for (int64_t i = 0; i < count; i++) {
        if (i > 0)
            merge(&row, &cells[i]);
        comm[i] = cells[i].comm_relative;
        comp[i] = cells[i].comp_relative;
    }
    row.bytes = NONE;
    row.comp_target_us = NAN;
    row.comm_relative = stats_median(comm, count);
    row.comp_relative = stats_median(comp, count);
    free(comm);
    return row;
}

void ranks_by_series(const struct run *run, int64_t launch, struct rank_results *results)
{
    struct rank_results cells = {0};
    ranks_by_cell(run, launch, &cells);
    struct rank_result *rows = cells.rows.at;
    if (!rows)
        return;
    qsort(rows, (size_t)cells.rows.count, sizeof *rows, by_series);
    for (int64_t first = 0, end = 0; first < cells.rows.count; first = end) {
        while (end < cells.rows.count && by_series(&rows[first], &rows[end]) == 0)
            end++;
        *LIST_ADD(results->rows) = total(rows + first, end - first);
    }
    free(rows);
}
