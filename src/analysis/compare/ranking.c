#include "analysis/compare/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A run is set against the median of up to this many before it: a week of nightly runs. */
enum { LEVEL_RUNS = 7 };

/* A change must be this many times the usual difference between one run and the next, which with
 * normal noise is about three standard deviations of a run. Fewer differences than that say
 * nothing. */
#define USUAL_DIFFERENCES 3
#define DIFFERENCES_MIN 5

void ranking_add(struct ranking *ranking, int64_t run, const struct results *results,
                 bool comparable)
{
    LIST_EACH (cell, results->cells)
        *LIST_ADD(ranking->entries) =
            (struct entry){.run = run, .results = results, .cell = cell, .comparable = comparable};
}

static int compare_positions(const struct entry *a, const struct entry *b)
{
    return strcmp(a->cell->series.collective, b->cell->series.collective)
               ?: results_compare_positions(&a->cell->cell, &b->cell->cell);
}

static int by_point(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return compare_positions(a, b) ?: ORDER(a->run, b->run) ?: ORDER(a->cell->series.index, b->cell->series.index);
}

static int by_size(const void *left, const void *right)
{
    const struct result *a = ((const struct entry *)left)->cell,
                        *b = ((const struct entry *)right)->cell;
    return ORDER(a->cell.bytes, b->cell.bytes)
               ?: ORDER(a->metrics[METRIC_COMP].value, b->metrics[METRIC_COMP].value);
}

static bool counts(const struct entry *entry)
{
    return entry->comparable && entry->cell->verdict != VERDICT_CONTENDED &&
           isfinite(entry->step_us.value);
}

static int by_time(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return ORDER(counts(b), counts(a)) ?: (counts(a) ? ORDER(a->step_us.value, b->step_us.value) : 0) ?: ORDER(a->run, b->run);
}

static struct entry *point_end(const struct ranking *ranking, const struct entry *first)
{
    struct entry *end = ranking->entries.at + (first - ranking->entries.at);
    while (end < ranking->entries.at + ranking->entries.count && compare_positions(first, end) == 0)
        end++;
    return end;
}

static void rank_point(struct entry *entries, int64_t count, bool several_runs)
{
    /* Two runs are an old and a new one, whose list of changes goes by the old. */
    if (count > 2)
        qsort(entries, (size_t)count, sizeof *entries, by_size);
    const struct result *reference = entries[(count - 1) / 2].cell;
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        entry->reference = reference;
        entry->step_us = step_time(entry->results, entry->cell->series.index, reference);
        entry->on_size_curve =
            reference->on_size_curve && !(reference->cell.probe && count == 1 && several_runs);
    }
    qsort(entries, (size_t)count, sizeof *entries, by_time);
    for (int64_t i = 0; i < count; i++) {
        entries[i].place = counts(&entries[i]) ? i + 1 : NONE;
        entries[i].over_fastest = entries[i].step_us.value / entries->step_us.value;
        entries[i].tied =
            counts(&entries[i]) && faster_judge(faster_change(entries->step_us, entries[i].step_us),
                                                FASTER_WORTHWHILE_PERCENT) <= 0;
    }
    qsort(entries, (size_t)count, sizeof *entries, by_point);
}

void ranking_finish(struct ranking *ranking)
{
    struct entry *first = ranking->entries.at;
    int64_t count = ranking->entries.count;
    if (count == 0)
        return;
    bool several_runs = first->run != first[count - 1].run;
    qsort(first, (size_t)count, sizeof *first, by_point);
    for (struct entry *end; (end = point_end(ranking, first)) > first; first = end)
        rank_point(first, end - first, several_runs);
}

static int by_collective_and_size(const void *left, const void *right)
{
    const struct result *a = ((const struct grid_point *)left)->first->reference,
                        *b = ((const struct grid_point *)right)->first->reference;
    return strcmp(a->series.collective, b->series.collective)
               ?: ORDER(a->cell.bytes, b->cell.bytes);
}

struct grid_points ranking_grid_points(const struct ranking *ranking)
{
    struct grid_points points = {0};
    const struct entry *first = ranking->entries.at;
    for (const struct entry *end; first && (end = point_end(ranking, first)) > first; first = end)
        if (first->on_size_curve)
            *LIST_ADD(points.list) = (struct grid_point){first, end};
    LIST_SORT(points.list, by_collective_and_size);
    return points;
}

double ranking_slowdown(const struct results *before, const struct results *after,
                        const char *collective)
{
    LIST(double) factors = {0};
    LIST_EACH (old, before->cells) {
        const struct result *new = results_find(after, old);
        if (new && old->cell.comm_target_ns != NONE &&
            old->cell.bytes &&new->cell.bytes &&text_equal(old->series.collective, collective))
            *LIST_ADD(factors) = new->row_comm_us / (double)new->cell.bytes /
                                 (old->row_comm_us / (double)old->cell.bytes);
    }
    double factor = stats_median(factors.at, factors.count);
    free(factors.at);
    return factor;
}

/* As a share of the step. */
static double usual_difference(struct entry *const *runs, int64_t count)
{
    double *differences = NEW(double, count);
    for (int64_t i = 1; i < count; i++)
        differences[i - 1] = fabs(runs[i]->step_us.value / runs[i - 1]->step_us.value - 1);
    double usual = count > DIFFERENCES_MIN ? stats_median(differences, count - 1) : 0;
    free(differences);
    return usual;
}

/* The middle one of some runs. */
static struct estimate level_of(struct entry *const *runs, int64_t count)
{
    struct entry recent[LEVEL_RUNS];
    for (int64_t i = 0; i < count; i++)
        recent[i] = *runs[i];
    qsort(recent, (size_t)count, sizeof *recent, by_time);
    return recent[count / 2].step_us;
}

/* A change counts when the next run bears it out, or there is none yet. */
static void find_changes(struct entry **runs, int64_t count, double threshold_percent)
{
    double least = fmax(threshold_percent, 100 * USUAL_DIFFERENCES * usual_difference(runs, count));
    for (int64_t i = 1, first = 0; i < count; i++) {
        first = MAX(first, i - LEVEL_RUNS);
        struct estimate level = level_of(runs + first, i - first),
                        change = faster_change(level, runs[i]->step_us),
                        next = faster_change(level, runs[MIN(i + 1, count - 1)]->step_us);
        if (faster_judge(change, least) * faster_judge(next, least) > 0) {
            runs[i]->change_percent = change.value;
            first = i;
        }
    }
}

void ranking_find_changes(struct ranking *ranking, double threshold_percent)
{
    struct entry **runs = NEW(struct entry *, ranking->entries.count), *first = ranking->entries.at;
    for (struct entry *end; first && (end = point_end(ranking, first)) > first;) {
        int64_t count = 0;
        for (; first < end; first++)
            if (counts(first))
                runs[count++] = first;
        find_changes(runs, count, threshold_percent);
    }
    free(runs);
}
