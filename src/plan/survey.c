#include "plan/survey.h"

#include "analysis/stats.h"
#include "base/clock.h"

#include <math.h>
#include <sys/param.h>

int64_t survey_now_ns(const struct survey *survey)
{
    return survey->rig->now_ns(survey->rig->machine);
}

bool survey_going(const struct survey *survey)
{
    return !survey->failed && !survey->stopped;
}

bool survey_order(struct survey *survey, struct order order, struct outcome *outcome)
{
    *outcome = (struct outcome){.setup_ns = NONE};
    order.series = survey->series;
    survey->failed = survey->failed ||
                     !survey->rig->execute(survey->rig->machine, &order, outcome, survey->error);
    survey->stopped |= outcome->stop;
    survey->lost_ns = MAX(survey->lost_ns, outcome->lost_ns);
    survey->watched_ns = MAX(survey->watched_ns, outcome->watched_ns);
    return survey_going(survey);
}

bool survey_save(struct survey *survey, const char *state)
{
    if (survey->failed)
        return false;
    *LIST_ADD(survey->run->marks) = (struct mark){survey_now_ns(survey), state};
    survey->failed = !survey->rig->save(survey->rig->listener, survey->error);
    return !survey->failed;
}

void survey_enter_phase(struct survey *survey, const char *name)
{
    const struct phase *start = survey->run->phases.at;
    int64_t now_ns = survey_now_ns(survey), unix_ns = start->unix_ns - start->time_ns + now_ns;
    *LIST_ADD(survey->run->phases) = (struct phase){survey->series, name, now_ns, unix_ns};
}

/* One sample that only steers the plan. */
static double probe(struct survey *survey, enum sample_kind kind, int64_t bytes, int64_t units,
                    double expected_ns)
{
    struct outcome outcome;
    int64_t before_ns = survey_now_ns(survey);
    survey_order(survey,
                 (struct order){.action = ACTION_VISIT,
                                .cell = NONE,
                                .kinds = kind + 1,
                                .bytes = bytes,
                                .units = units,
                                .turn = survey->turn++,
                                .expected_ns = llround(expected_ns),
                                .tolerance_ns = INT64_MAX},
                 &outcome);
    int64_t ns = outcome.visit.sample_ns[kind] - outcome.visit.skew_ns;
    *LIST_ADD(survey->overheads) = (double)(survey_now_ns(survey) - before_ns - ns);
    return (double)MAX(ns, 1);
}

void survey_probe_compute(struct survey *survey, int64_t length_ns)
{
    int64_t end_ns = MIN(survey_now_ns(survey) + length_ns, survey->deadline_ns);
    while (survey_going(survey) &&
           (survey->unit_times.count < 2 || survey_now_ns(survey) < end_ns)) {
        int64_t units = survey->unit_ns > 0 ? 1 + llround((double)MS / survey->unit_ns) : 512;
        *LIST_ADD(survey->unit_times) =
            probe(survey, SAMPLE_COMP, 0, units, (double)MS) / (double)units;
        /* The lower quartile of probes spread over the search: a noisy moment does not move it. */
        survey->unit_ns = stats_quantile(survey->unit_times.at, survey->unit_times.count, 0.25);
    }
    survey->overhead_ns = stats_median(survey->overheads.at, survey->overheads.count);
}

enum search_end survey_time_size(void *context, int64_t bytes, double expected_ns, double *ns)
{
    struct survey *survey = context;
    double left_ns = (double)survey->search_deadline_ns - (double)survey_now_ns(survey);
    /* The smallest size is tried whatever the time: without it there is nothing to report. */
    if (survey->search.known.count > 0 && 2 * (expected_ns + survey->overhead_ns) > left_ns)
        return SEARCH_NO_TIME;
    struct outcome outcome;
    if (!survey_order(survey, (struct order){.action = ACTION_FIT, .bytes = bytes}, &outcome))
        return SEARCH_ABORTED;
    if (outcome.refusal)
        return outcome.refusal == REFUSAL_MEMORY ? SEARCH_MEMORY : SEARCH_COUNT;

    /* The first sample opens connections and registers memory. It counts only if it must. */
    double times[5], last_ns = probe(survey, SAMPLE_COMM, bytes, 0, expected_ns);
    int count = 0, wanted = last_ns < (double)MS ? 5 : last_ns < (double)(100 * MS) ? 3 : 1;
    while (count < wanted && survey_going(survey) &&
           (double)survey_now_ns(survey) + last_ns < (double)survey->search_deadline_ns)
        last_ns = times[count++] = probe(survey, SAMPLE_COMM, bytes, 0, last_ns);
    *ns = count ? stats_median(times, count) : last_ns;
    return survey_going(survey) ? SEARCH_FOUND : SEARCH_ABORTED;
}
