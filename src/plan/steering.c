/* Between rounds, keeps the steps by time on their targets: a row by its size, and a column by its
 * work. Steps by size, probes and replayed cells never move. */
#include "plan/survey.h"

/* A new size has its payload checked, which takes up to about this many transfers. */
#define CHECK_TRANSFERS 10

static bool is_steered(const struct survey *survey, const struct station *station)
{
    return station->cell.comm_target_ns != NONE && survey->element_bytes > 0 &&
           !survey->settings->replay;
}

/* The list's helm for the target of `fresh`, which is added if there is none. */
static struct helm *helm_like(struct helms *helms, struct helm fresh)
{
    LIST_EACH (helm, helms->list)
        if (helm->target_ns == fresh.target_ns)
            return helm;
    struct helm *added = LIST_ADD(helms->list);
    *added = fresh;
    return added;
}

void steering_note(struct survey *survey, const struct station *station, const struct visit *visit)
{
    if (!is_steered(survey, station))
        return;
    const struct cell *cell = &station->cell;
    struct helm row = {.target_ns = cell->comm_target_ns,
                       .first = cell->bytes,
                       .step = survey->element_bytes,
                       .floor_ns = survey->search.known.at->ns},
                column = {.target_ns = cell->comp_target_ns,
                          .first = cell->work,
                          .step = survey->threads};
    helm_note(helm_like(&survey->rows, row), visit->sample_ns[SAMPLE_COMM]);
    helm_note(helm_like(&survey->columns, column), visit->sample_ns[SAMPLE_COMP]);
}

/* Makes the buffers of a new size, and checks its payload. */
static bool prepare_size(struct survey *survey, int64_t bytes, int64_t expected_ns)
{
    struct outcome outcome;
    return survey_now_ns(survey) + CHECK_TRANSFERS * expected_ns < survey->goal_ns &&
           survey_order(survey, (struct order){.action = ACTION_FIT, .bytes = bytes}, &outcome) &&
           !outcome.refusal &&
           survey_order(
               survey,
               (struct order){.action = ACTION_CHECK, .bytes = bytes, .expected_ns = expected_ns},
               &outcome);
}

static void steer_row(struct survey *survey, struct helm *row)
{
    int64_t before = helm_amount(row), bytes = helm_look(row);
    /* A move that was taken back returns to a size that is ready. */
    if (bytes != before && row->before && !prepare_size(survey, bytes, row->target_ns))
        helm_take_back(row);
    LIST_EACH (station, survey->stations)
        if (station->cell.comm_target_ns == row->target_ns)
            station->cell.bytes = helm_amount(row);
}

void steering_adjust(struct survey *survey)
{
    LIST_EACH (row, survey->rows.list)
        if (survey_going(survey))
            steer_row(survey, row);
    LIST_EACH (column, survey->columns.list) {
        int64_t work = helm_look(column);
        LIST_EACH (station, survey->stations)
            if (is_steered(survey, station) && station->cell.comp_target_ns == column->target_ns)
                station->cell.work = work;
    }
}
