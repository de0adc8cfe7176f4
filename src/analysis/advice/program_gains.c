#include "analysis/advice/program_gains.h"

#include <math.h>
#include <stdlib.h>

/* Those of all its ranks. A profile of version 1 does not tell, and may have sums that round. */
static int64_t reductions_of(const struct profile *profile)
{
    int64_t reductions = profile->ranks.count ? 0 : REDUCES_WITH_ROUNDING;
    LIST_EACH (rank, profile->ranks)
        reductions |= rank->reductions;
    return reductions;
}

/* The first run is left out: it meets cold caches, and its window is set by the clock. */
static void add_runs(const struct advice_file *tried, const struct program_time *times,
                     struct timings *timings)
{
    LIST_EACH (launch, tried->launches) {
        struct program_time time = times[launch - tried->launches.at];
        bool confirms = text_equal(launch->stage, STAGE_PROGRAM_CONFIRM);
        if (confirms || text_equal(launch->stage, STAGE_PROGRAM_SCREEN))
            timings->candidates.at[launch->variant].at[launch->pass] =
                (struct timing){confirms ? PASS_CONFIRMING : PASS_SCREENING, time.run_s,
                                .compute = fmax(0, time.run_s - time.waiting_s)};
    }
}

void program_gains_build(const struct advice_file *tried, const struct program_time *times,
                         const struct profile *first, struct program_gains *gains)
{
    *gains = (struct program_gains){0};
    struct timings *timings = &gains->timings;
    int64_t reductions = reductions_of(first);
    LIST_EACH (variant, tried->variants) {
        struct program_gain *row = LIST_ADD(gains->rows);
        *row = (struct program_gain){variant, .risk = known_settings_risk(variant, reductions),
                                     .failed = advice_file_blames(tried, variant->index)};
        *LIST_ADD(timings->candidates) = (struct candidate){
            variant->index, variant->first ?: NONE,
            .ruled_out = row->failed || row->risk == RISK_WRONG_RESULT || *variant->flags};
    }
    add_runs(tried, times, timings);
    timings_judge(timings);
    LIST_EACH (row, gains->rows) {
        row->runs = &timings->candidates.at[row->variant->index];
        row->chosen = row->variant->index == timings->winner;
        row->gain = timings_gain(row->runs, timings->candidates.at);
        struct estimate percent = row->gain.percent;
        double scale = row->gain.rivals_mean / 100;
        row->saved_s =
            (struct estimate){scale * percent.value, scale * percent.low, scale * percent.high};
    }
}

void program_gains_release(struct program_gains *gains)
{
    free(gains->rows.at);
    free(gains->timings.candidates.at);
}

int64_t program_gains_typical_pass(const struct program_gains *gains)
{
    const struct program_gain *winner = &gains->rows.at[gains->timings.winner];
    int64_t typical = NONE;
    double least = INFINITY;
    for (int pass = 0; pass < ADVICE_PASSES_MAX; pass++) {
        const struct timing *with = &winner->runs->at[pass],
                            *without = &gains->rows.at->runs->at[pass];
        double off = fabs(without->total - with->total - winner->saved_s.value);
        if (with->kind == PASS_CONFIRMING && without->kind == PASS_CONFIRMING && off < least) {
            least = off;
            typical = pass;
        }
    }
    return typical;
}
