/* Bisects between two sizes whose overlap differs, to name the size where it changes. */
#include "plan/survey.h"

#include "analysis/profile.h"

#include <stdlib.h>
#include <sys/param.h>

#define NEAR_ENOUGH 1.07
#define PROBES_MAX 8
#define PROBE_ROUNDS 10

/* Limits are set at round numbers, so this tries the roundest size that is well inside. */
static int64_t roundest_between(int64_t low, int64_t high)
{
    int64_t from = low + (high - low) / 5, to = high - (high - low) / 5, step = INT64_C(1) << 60;
    while (to / step * step < from)
        step /= 2;
    return to / step * step;
}

/* The next size to try, or 0. `cost_ns` gets what its rounds would take. */
static int64_t next_probe(const struct survey *survey, double *cost_ns)
{
    /* Earlier series are left out, to spare working them out again. */
    struct run recent = *survey->run;
    while (recent.visits.count > 0 &&
           recent.cells.at[recent.visits.at->cell].series != survey->series) {
        recent.visits.at++;
        recent.visits.count--;
    }
    struct results results;
    results_build(&recent, 1, &results);
    struct profile profile = profile_of(&results, survey->series);
    int64_t bytes = 0;
    for (struct edge edge = {0}; !bytes && profile_next_edge(&profile, &edge);) {
        int64_t low = edge.below->cell.bytes, high = edge.above->cell.bytes;
        bytes = roundest_between(low, high) / survey->element_bytes * survey->element_bytes;
        LIST_EACH (station, survey->stations)
            bytes = station->cell.bytes == bytes ? 0 : bytes;
        bytes = (double)high < NEAR_ENOUGH * (double)low ? 0 : bytes;
        *cost_ns = 1e3 * edge.above->metrics[METRIC_COMM].value * 5 * (PROBE_ROUNDS + 2);
    }
    free(profile.cells.at);
    results_release(&results);
    return bytes;
}

/* A probe without a verdict would end the bisection, so a noisy one gets more rounds. */
static bool sample_probe(struct survey *survey)
{
    const struct station *probe = &survey->stations.at[survey->stations.count - 1];
    for (int round = 1; round <= 3 * PROBE_ROUNDS; round++) {
        if (!rounds_take_one(survey) || survey_now_ns(survey) > survey->goal_ns)
            return false;
        if (round >= PROBE_ROUNDS &&
            stats_half_width(metrics_overhead(probe->visits.at, probe->visits.count)) <
                VERDICT_WIDTH_MAX / 3)
            break;
    }
    return true;
}

void edges_refine(struct survey *survey)
{
    /* Sizes that the user chose, or that another run set, are kept as they are. */
    const struct settings *settings = survey->settings;
    if (survey->element_bytes == 0 || settings->replay || settings->comm_times.count < 2)
        return;
    for (int probes = 0; probes < PROBES_MAX; probes++) {
        double cost_ns = 0;
        int64_t bytes = next_probe(survey, &cost_ns);
        if (!bytes || (double)survey_now_ns(survey) + cost_ns > (double)survey->goal_ns)
            return;
        LIST_EACH (station, survey->stations)
            station->prospect.wanted = false;
        survey->search_deadline_ns = survey->goal_ns;
        if (!grid_add_probe(survey, bytes))
            return;
        if (!sample_probe(survey))
            return;
    }
}
