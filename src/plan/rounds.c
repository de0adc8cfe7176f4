/* Samples a series' cells in shuffled rounds. */
#include "plan/survey.h"

#include "analysis/results.h"
#include "base/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define READING_INTERVAL_NS (500 * MS)

/* A low core share over less than this may be one hiccup. */
#define WATCH_NS (500 * MS)

/* Edges are looked for once most cells have had their rounds, while time remains. */
#define EDGE_ROUND 12

static int64_t shuffled_kinds(struct random *random)
{
    int64_t kinds[SAMPLE_KINDS] = {1, 2, 3, 4};
    random_shuffle(random, kinds, SAMPLE_KINDS);
    return ((kinds[0] * 10 + kinds[1]) * 10 + kinds[2]) * 10 + kinds[3];
}

static bool visit(struct survey *survey, struct station *station, struct round *round)
{
    int64_t before_ns = survey_now_ns(survey), units = grid_units(survey, &station->cell);
    if ((double)before_ns + station->visit_ns > (double)survey->deadline_ns)
        return false;
    double comp_ns = (double)units * survey->unit_ns;
    struct order order = {
        .action = ACTION_VISIT,
        .cell = station->cell.index,
        .bytes = station->cell.bytes,
        .kinds = shuffled_kinds(&survey->random),
        .units = units,
        .poll_units =
            MAX(1, llround((double)survey->settings->progress.interval_ns / survey->unit_ns)),
        .turn = station->visits.count,
        .expected_ns = llround(station->comm_ns + comp_ns),
        .retry_until_ns = survey->deadline_ns - llround(station->visit_ns),
        .tolerance_ns = MAX(US, llround(0.01 * fmin(station->comm_ns, comp_ns))),
    };
    struct outcome outcome;
    survey_order(survey, order, &outcome);
    if (survey->failed)
        return false;
    struct visit taken = outcome.visit;
    taken.cell = order.cell;
    taken.round = survey->round;
    taken.order = order.kinds;
    taken.bytes = order.bytes;
    taken.work = station->cell.work;
    steering_note(survey, station, &taken);
    *LIST_ADD(station->visits) = *LIST_ADD(survey->run->visits) = taken;
    for (int kind = 0; kind < SAMPLE_KINDS; kind++)
        round->sampled_ns += taken.sample_ns[kind];
    station->visit_ns += 0.25 * ((double)(survey_now_ns(survey) - before_ns) - station->visit_ns);
    return survey_going(survey);
}

static bool in_one_row(const struct station *a, const struct station *b)
{
    return a->cell.comm_target_ns == b->cell.comm_target_ns &&
           (a->cell.comm_target_ns != NONE || a->cell.bytes == b->cell.bytes);
}

/* Rows come in a shuffled order, and so do the cells of a row. A row's cells stay together,
 * or most samples would start with another size's buffers in the cache. */
static int64_t *shuffled_stations(struct survey *survey)
{
    const struct station *stations = survey->stations.at;
    int64_t count = survey->stations.count, rows = 0, placed = 0;
    int64_t *order = NEW(int64_t, 2 * count), *starts = order + count;
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || !in_one_row(&stations[i], &stations[i - 1]))
            starts[rows++] = i;
    random_shuffle(&survey->random, starts, rows);
    for (int64_t row = 0; row < rows; row++) {
        int64_t first = placed;
        for (int64_t i = starts[row]; i < count && in_one_row(&stations[i], &stations[starts[row]]);
             i++)
            order[placed++] = i;
        random_shuffle(&survey->random, order + first, placed - first);
    }
    return order;
}

static void end_round(struct survey *survey, struct round round, bool last)
{
    struct outcome outcome;
    if (last || survey_now_ns(survey) - survey->read_ns >= READING_INTERVAL_NS) {
        survey_order(survey, (struct order){.action = ACTION_READ}, &outcome);
        survey->read_ns = survey_now_ns(survey);
    }
    /* Tallies grow with the ranks, so they are written after rounds 1, 8, 64 and so on. */
    int64_t done = survey->round + 1;
    if (last || ((done & (done - 1)) == 0 && done % 7 == 1))
        survey_order(survey, (struct order){.action = ACTION_TALLY}, &outcome);

    int64_t now_ns = survey_now_ns(survey);
    round.series = survey->series;
    round.index = survey->round++;
    round.elapsed_ns = now_ns - survey->round_end_ns;
    round.lost_ns = survey->lost_ns - survey->lost_saved_ns;
    round.watched_ns = survey->watched_ns - survey->watched_saved_ns;
    *LIST_ADD(survey->run->rounds) = round;
    survey->round_end_ns = now_ns;
    survey->lost_saved_ns = survey->lost_ns;
    survey->watched_saved_ns = survey->watched_ns;
    survey_save(survey, "running");
}

bool rounds_take_one(struct survey *survey)
{
    steering_adjust(survey);
    int64_t *order = shuffled_stations(survey);
    struct round round = {0};
    for (int64_t i = 0; i < survey->stations.count && survey_going(survey); i++) {
        struct station *station = &survey->stations.at[order[i]];
        for (int64_t repeat = 0; station->prospect.wanted && repeat < station->repeats &&
                                 visit(survey, station, &round);
             repeat++)
            continue;
    }
    free(order);
    if (round.sampled_ns > 0)
        end_round(survey, round, false);
    return round.sampled_ns > 0 && survey_going(survey);
}

static void judge(struct station *station)
{
    struct prospect *prospect = &station->prospect;
    const struct visit *visits = station->visits.at;
    prospect->visits = station->visits.count;
    prospect->rounds = metrics_rounds(visits, prospect->visits);
    /* Every look is a chance to stop by luck, and takes time from the samples. */
    if (prospect->rounds < STOPPING_ROUNDS_MIN || 4 * prospect->rounds < 5 * station->rounds_judged)
        return;
    station->rounds_judged = prospect->rounds;
    prospect->earlier_half_width = prospect->half_width;
    struct estimate overhead = metrics_overhead(visits, prospect->visits);
    prospect->half_width = stats_half_width(overhead);
    prospect->lopsided = fabs((overhead.low + overhead.high) / 2 - overhead.value) /
                         fmax(prospect->half_width, 1e-9);
}

/* Returns how many cells the next round has. */
static int64_t choose(struct survey *survey)
{
    int64_t count = survey->stations.count, left_ns = survey->goal_ns - survey_now_ns(survey);
    struct prospect *prospects = NEW(struct prospect, count);
    for (int64_t i = 0; i < count; i++) {
        struct station *station = &survey->stations.at[i];
        judge(station);
        if (stopping_is_doubtful(&station->prospect, survey->settings->precision))
            station->repeats = stopping_repeats(station->visit_ns, true);
        station->prospect.round_ns = station->visit_ns * (double)station->repeats;
        prospects[i] = station->prospect;
    }
    int64_t wanted =
        stopping_choose(prospects, count, survey->settings->precision, (double)left_ns);
    double owed_ns = 0;
    for (int64_t i = 0; i < count; i++) {
        survey->stations.at[i].prospect.wanted = prospects[i].wanted;
        owed_ns +=
            prospects[i].round_ns * (double)MAX(0, STOPPING_ROUNDS_MIN - prospects[i].rounds);
    }
    free(prospects);
    struct status status = {survey->series, survey->round + 1, count, wanted,
                            MAX(left_ns, llround(owed_ns))};
    if (wanted)
        survey->rig->tell(survey->rig->listener, &status);
    return wanted;
}

static void note_wide_intervals(struct survey *survey)
{
    int64_t wide = 0;
    LIST_EACH (station, survey->stations) {
        station->rounds_judged = 0;
        judge(station);
        wide += station->prospect.imbalance <= RESULTS_DIAGONAL &&
                !(station->prospect.half_width <= survey->settings->precision);
    }
    if (wide && survey->deadline_ns != INT64_MAX)
        run_add_note(
            survey->run, survey->series, "wider",
            text_format(&survey->run->pool,
                        "The time limit left the intervals wider than the +-%g sought, in %" PRId64
                        " diagonal cell%s.",
                        survey->settings->precision, wide, text_plural(wide)));
}

void rounds_sample(struct survey *survey)
{
    bool refined = false;
    survey->round_end_ns = survey_now_ns(survey);
    for (bool going = survey_going(survey); going;) {
        going = choose(survey) > 0 && rounds_take_one(survey);
        if (!refined && survey_going(survey) && (!going || survey->round >= EDGE_ROUND)) {
            edges_refine(survey);
            refined = going = true;
        }
    }
    if ((double)survey->lost_ns > (1 - VERDICT_SHARE_MIN) * (double)survey->watched_ns)
        survey_probe_compute(survey, WATCH_NS - survey->watched_ns);
    if (survey_going(survey))
        note_wide_intervals(survey);
    end_round(survey, (struct round){0}, true);
}
