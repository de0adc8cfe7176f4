#include "plan/survey.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Without a time limit, a series gets the time of this many visits to each cell, within bounds. */
#define BUDGET_VISITS 128
#define BUDGET_MIN_NS (300 * MS)
#define BUDGET_MAX_NS (25 * SECOND)
#define QUICK_BUDGET_MAX_NS (3500 * MS)

/* The part of a time limit that the size search may take. */
#define SEARCH_SHARE 0.4

/* Kept back from a time limit, for the launcher's own start and end. */
#define RESERVE_NS (200 * MS)
#define RESERVE_SHARE 0.03

static int64_t default_goal_ns(const struct survey *survey)
{
    const struct settings *settings = survey->settings;
    double visit_ns = 0, effort = fmax(1, pow(0.05 / settings->precision, 2));
    LIST_EACH (station, survey->stations)
        visit_ns += station->visit_ns;
    double most_ns = settings->quick ? QUICK_BUDGET_MAX_NS : BUDGET_MAX_NS;
    double sampling_ns = effort * fmax(BUDGET_MIN_NS, BUDGET_VISITS * visit_ns);
    return llround(
        fmin((double)survey->start_ns + most_ns, (double)survey_now_ns(survey) + sampling_ns));
}

static void measure_series(struct survey *survey, const struct run *replay)
{
    struct outcome outcome;
    survey_enter_phase(survey, "search");
    survey->rig->tell(survey->rig->listener, &(struct status){.series = survey->series});
    survey_order(survey, (struct order){.action = ACTION_OPEN}, &outcome);
    survey->element_bytes = outcome.element_bytes;
    survey->search = (struct search){
        .element_bytes = outcome.element_bytes, .measure = survey_time_size, .context = survey};
    survey_order(survey, (struct order){.action = ACTION_READ}, &outcome);
    survey->read_ns = survey->start_ns;

    grid_lay_out(survey, replay);
    survey_save(survey, "running");
    survey->goal_ns =
        survey->deadline_ns == INT64_MAX ? default_goal_ns(survey) : survey->deadline_ns;
    rounds_sample(survey);
    if (survey_order(survey, (struct order){.action = ACTION_CLOSE}, &outcome))
        survey_enter_phase(survey, "done");
}

static void release(struct survey *survey)
{
    LIST_EACH (station, survey->stations)
        free(station->visits.at);
    free(survey->stations.at);
    free(survey->rows.list.at);
    free(survey->columns.list.at);
    free(survey->search.known.at);
    free(survey->unit_times.at);
    free(survey->overheads.at);
}

/* The series that are left share the time that is left. */
static void set_deadlines(struct survey *survey)
{
    const struct run *run = survey->run;
    int64_t limit_ns = survey->settings->time_limit_ns, launch_ns = 0;
    survey->start_ns = survey_now_ns(survey);
    survey->deadline_ns = survey->search_deadline_ns = INT64_MAX;
    if (!limit_ns)
        return;
    LIST_EACH (phase, run->phases)
        launch_ns = phase->series == NONE ? phase->time_ns : launch_ns;
    int64_t end_ns =
        launch_ns + llround((1 - RESERVE_SHARE) * (double)limit_ns) - MIN(RESERVE_NS, limit_ns / 5);
    int64_t share_ns = MAX(0, end_ns - survey->start_ns) / (run->series.count - survey->series);
    survey->deadline_ns = survey->start_ns + share_ns;
    survey->search_deadline_ns = survey->start_ns + llround(SEARCH_SHARE * (double)share_ns);
}

bool campaign_run(const struct settings *settings, const struct rig *rig, const struct run *replay,
                  struct run *run, struct error *error)
{
    const struct survey blank = {
        .settings = settings, .rig = rig, .run = run, .error = error, .threads = run_threads(run)};
    struct survey survey = blank;
    for (int64_t series = 0; series < run->series.count && survey_going(&survey); series++) {
        if (run_has_phase(run, series, "done"))
            continue;
        survey = blank;
        survey.series = series;
        survey.random.state = random_mix((uint64_t)settings->seed) + (uint64_t)run->marks.count;
        set_deadlines(&survey);
        measure_series(&survey, replay);
        release(&survey);
    }
    return survey_save(&survey, survey.stopped ? "stopped" : "complete");
}
