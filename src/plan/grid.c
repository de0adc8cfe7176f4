/* Lays out a series' cells: a size for each communication step, work for each compute step. */
#include "plan/survey.h"

#include "analysis/expectation.h"
#include "analysis/results.h"
#include "analysis/typical.h"
#include "base/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A communication step. */
struct row {
    int64_t target_ns;
    struct search_point point;
    enum search_end end;
};

static void add_gap(struct survey *survey, const struct cell *cell, enum search_end end)
{
    static const char *const words[][2] = {
        [SEARCH_LATENCY] = {"latency", "the smallest message takes longer"},
        [SEARCH_FLAT] = {"flat", "the time does not grow with the size"},
        [SEARCH_JUMP] = {"jump",
                         "no size takes that long: the time jumps past it, or is too unsteady"},
        [SEARCH_MEMORY] = {"memory",
                           "the buffers would not fit the memory budget (see --max-memory)"},
        [SEARCH_COUNT] = {"count", "the count is past the 32-bit limit of this MPI library (a "
                                   "wider --datatype reaches further)"},
        [SEARCH_NO_TIME] = {"time-limit", "it would not fit in the time limit"},
    };
    if (end != SEARCH_ABORTED && !cell->probe)
        *LIST_ADD(survey->run->gaps) =
            (struct gap){survey->series,       cell->bytes,   cell->comm_target_ns,
                         cell->comp_target_ns, words[end][0], words[end][1]};
}

static void add_row_gap(struct survey *survey, const struct row *row)
{
    struct cell cell = {.bytes = row->target_ns == NONE ? row->point.bytes : NONE,
                        .comm_target_ns = row->target_ns,
                        .comp_target_ns = NONE};
    add_gap(survey, &cell, row->end);
}

static struct row row_of_size(struct survey *survey, int64_t bytes)
{
    struct row row = {.target_ns = NONE};
    struct outcome outcome;
    /* Asked first, so that a size that can never be had is not climbed toward. */
    if (!survey_order(survey, (struct order){.action = ACTION_WEIGH, .bytes = bytes}, &outcome))
        row.end = SEARCH_ABORTED;
    else if (outcome.refusal)
        row.end = outcome.refusal == REFUSAL_MEMORY ? SEARCH_MEMORY : SEARCH_COUNT;
    else if (bytes == 0)
        row.end = survey_time_size(survey, 0, 0, &row.point.ns);
    else
        row.end = search_time(&survey->search, bytes, &row.point);
    row.point.bytes = bytes;
    return row;
}

static int rows_by_size(struct survey *survey, struct row *rows)
{
    const struct steps *sizes = &survey->settings->sizes;
    int count = 0;
    for (int i = 0; i < sizes->count; i++) {
        int64_t bytes = MAX(1, sizes->at[i] / survey->element_bytes) * survey->element_bytes;
        if (count == 0 || bytes != rows[count - 1].point.bytes)
            rows[count++] = row_of_size(survey, bytes);
    }
    return count;
}

static int rows_by_time(struct survey *survey, struct row *rows)
{
    const struct steps *times = &survey->settings->comm_times;
    int count = times->count, found = 0;
    for (int i = 0; i < count; i++) {
        rows[i].target_ns = times->at[i];
        rows[i].end = search_size(&survey->search, (double)times->at[i], &rows[i].point);
        survey_probe_compute(survey, 2 * MS);
    }
    for (struct row *row = rows; row < rows + count; row++)
        if (row->end == SEARCH_FOUND) {
            row->end = search_confirm(&survey->search, (double)row->target_ns, &row->point);
            found++;
        }
    /* With every step out of reach, the smallest message still gives an answer. */
    if (found == 0 && survey->search.known.count > 0)
        rows[count++] = (struct row){NONE, survey->search.known.at[0], SEARCH_FOUND};
    return count;
}

int64_t grid_units(const struct survey *survey, const struct cell *cell)
{
    return MAX(1, (cell->work + survey->threads / 2) / survey->threads);
}

static struct station *add_station(struct survey *survey, struct cell cell, double comm_ns)
{
    double comp_ns = (double)grid_units(survey, &cell) * survey->unit_ns;
    double nominal_ns = cell.comm_target_ns == NONE ? comm_ns : (double)cell.comm_target_ns,
           ratio = nominal_ns / (double)cell.comp_target_ns;
    struct station *station = LIST_ADD(survey->stations);
    *station = (struct station){.cell = cell,
                                .comm_ns = comm_ns,
                                .visit_ns = 3 * comm_ns + 2 * comp_ns + 3 * survey->overhead_ns};
    station->repeats = stopping_repeats(station->visit_ns, false);
    station->prospect = (struct prospect){.imbalance = cell.matched ? 1 : fmax(ratio, 1 / ratio),
                                          .half_width = NAN,
                                          .wanted = true,
                                          .round_ns = station->visit_ns * (double)station->repeats};
    return station;
}

/* A compute target of NONE matches the row. */
static const struct station *add_cell(struct survey *survey, const struct row *row,
                                      int64_t comp_target_ns, bool probe)
{
    struct cell cell = {.series = survey->series,
                        .bytes = row->point.bytes,
                        .comm_target_ns = row->target_ns,
                        .comp_target_ns = comp_target_ns,
                        .matched = comp_target_ns == NONE,
                        .probe = probe};
    if (cell.matched)
        cell.comp_target_ns = row->target_ns == NONE ? llround(row->point.ns) : row->target_ns;
    cell.work = MAX(1, llround((double)cell.comp_target_ns / survey->unit_ns)) * survey->threads;
    return add_station(survey, cell, row->point.ns);
}

static void add_row(struct survey *survey, const struct row *row)
{
    const struct compute_steps *compute = &survey->settings->compute;
    double nearest = INFINITY;
    for (int i = 0; i < compute->times.count; i++)
        nearest =
            fmin(nearest, add_cell(survey, row, compute->times.at[i], false)->prospect.imbalance);
    /* The default steps may all be far from a size's own time, and then none would resolve. */
    if (compute->match || (!compute->given && nearest > RESULTS_DIAGONAL))
        add_cell(survey, row, NONE, !compute->match);
}

static void plan_anew(struct survey *survey)
{
    struct row rows[STEPS_MAX + 1] = {0};
    int count = 1;
    if (survey->element_bytes == 0)
        rows[0] = row_of_size(survey, 0);
    else
        count =
            survey->settings->sizes.count ? rows_by_size(survey, rows) : rows_by_time(survey, rows);
    survey_probe_compute(survey, 20 * MS);
    for (const struct row *row = rows; row < rows + count && survey_going(survey); row++) {
        if (row->end == SEARCH_FOUND)
            add_row(survey, row);
        else
            add_row_gap(survey, row);
    }
}

/* Takes over the cells that `source` has for this collective. A replay takes their typical size and
 * work; a resumed run steers again from the first. */
static void plan_from(struct survey *survey, const struct run *source)
{
    struct row row = {.point.bytes = NONE};
    bool resumed = source == survey->run;
    struct cell *typical = typical_cells(source);
    LIST_EACH (old, source->cells) {
        if (!text_equal(source->series.at[old->series].collective,
                        survey->run->series.at[survey->series].collective))
            continue;
        struct cell cell = resumed ? *old : typical[old->index];
        cell.series = survey->series;
        if (survey->element_bytes)
            cell.bytes = MAX(1, cell.bytes / survey->element_bytes) * survey->element_bytes;
        if (cell.bytes != row.point.bytes) {
            row = row_of_size(survey, cell.bytes);
            if (row.end != SEARCH_FOUND && !resumed)
                add_row_gap(survey, &row);
        }
        if (row.end == SEARCH_FOUND)
            add_station(survey, cell, row.point.ns);
    }
    free(typical);
}

static void coarsen(struct survey *survey)
{
    int64_t count = survey->stations.count, kept = 0, left_out = 0;
    struct prospect *prospects = NEW(struct prospect, count);
    double checks_ns = 0;
    for (int64_t i = 0; i < count; i++) {
        prospects[i] = survey->stations.at[i].prospect;
        checks_ns = fmax(checks_ns, 4 * survey->stations.at[i].comm_ns);
    }
    double left_ns = (double)(survey->deadline_ns - survey_now_ns(survey));
    stopping_coarsen(prospects, count, left_ns - fmin(checks_ns, left_ns / 3));
    for (int64_t i = 0; i < count; i++) {
        const struct station *station = &survey->stations.at[i];
        if (prospects[i].wanted) {
            survey->stations.at[kept++] = *station;
        } else {
            add_gap(survey, &station->cell, SEARCH_NO_TIME);
            left_out += !station->cell.probe;
        }
    }
    survey->stations.count = kept;
    free(prospects);
    if (left_out)
        run_add_note(survey->run, survey->series, "coarser",
                     text_format(&survey->run->pool,
                                 "The time limit made the grid coarser: %" PRId64
                                 " cell%s left out.",
                                 left_out, left_out == 1 ? " was" : "s were"));
}

/* Checks the payload of each size from station `first` on, and enters the cells in the run. */
static void commit(struct survey *survey, int64_t first)
{
    struct outcome fit = {0}, check = {0};
    for (int64_t i = first; i < survey->stations.count; i++) {
        struct station *station = &survey->stations.at[i];
        struct cell *cell = &station->cell;
        if (i == first || cell->bytes != station[-1].cell.bytes) {
            survey_order(survey, (struct order){.action = ACTION_FIT, .bytes = cell->bytes}, &fit);
            survey_order(survey,
                         (struct order){.action = ACTION_CHECK,
                                        .bytes = cell->bytes,
                                        .expected_ns = llround(station->comm_ns)},
                         &check);
        }
        cell->index = survey->run->cells.count;
        cell->moved_bytes = fit.moved_bytes;
        cell->setup_ns = check.setup_ns;
        cell->calibrated_ns = expectation_ns(survey->run, grid_units(survey, cell));
        *LIST_ADD(survey->run->cells) = *cell;
    }
}

static void resume(struct survey *survey)
{
    plan_from(survey, survey->run);
    LIST_EACH (station, survey->stations)
        LIST_EACH (visit, survey->run->visits)
            if (visit->cell == station->cell.index)
                *LIST_ADD(station->visits) = *visit;
    LIST_EACH (round, survey->run->rounds)
        if (round->series == survey->series)
            survey->round = round->index + 1;
}

void grid_lay_out(struct survey *survey, const struct run *replay)
{
    struct run *run = survey->run;
    survey_probe_compute(survey, 20 * MS);
    if (run_has_phase(run, survey->series, "measure")) {
        resume(survey);
        return;
    }
    int64_t gaps = run->gaps.count;
    if (replay)
        plan_from(survey, replay);
    else
        plan_anew(survey);
    if (!survey_going(survey)) {
        run->gaps.count = gaps; /* a resumed run searches again */
        return;
    }
    if (survey->deadline_ns != INT64_MAX)
        coarsen(survey);
    survey_enter_phase(survey, "check");
    commit(survey, 0);
    survey_enter_phase(survey, "measure");
}

bool grid_add_probe(struct survey *survey, int64_t bytes)
{
    struct row row = row_of_size(survey, bytes);
    if (row.end != SEARCH_FOUND)
        return false;
    add_cell(survey, &row, NONE, true);
    commit(survey, survey->stations.count - 1);
    return survey_going(survey);
}
