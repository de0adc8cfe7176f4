#include "analysis/advice/advice.h"

#include "analysis/advice/safety.h"

#include <stdlib.h>

void advice_judge(struct advice_input *input, struct advice *advice)
{
    *advice = (struct advice){input, .has_program = advice_file_has_program(&input->tried)};
    cell_advice_build(&input->tried, input->results.at, &advice->cells);
    if (advice->has_program)
        program_gains_build(&input->tried, input->times.at, &input->first.profile, &advice->gains);
}

void advice_release(struct advice *advice)
{
    program_gains_release(&advice->gains);
    cell_advice_release(&advice->cells);
}

struct schedule advice_schedule(const struct advice *advice)
{
    const struct advice_file *tried = &advice->input->tried;
    return (struct schedule){
        tried,
        advice->has_program ? &advice->gains.timings : advice->cells.timings.at,
        advice->has_program ? 1 : advice->cells.timings.count,
        strtol(advice_file_fact(tried, "launches"), NULL, 10) % ADVICE_PASSES_MAX,
        tried->launches.count,
        INT32_MAX};
}

const struct variant *advice_exported(const struct advice *advice)
{
    int64_t winner = advice->gains.timings.winner;
    return !advice->has_program ? safety_exported(&advice->cells)
           : winner == NONE     ? NULL
                                : advice->gains.rows.at[winner].variant;
}

/* Up to version 2, a setting reached the program only by way of the cells. */
bool advice_is_untried(const struct advice *advice, const struct variant *variant)
{
    LIST_EACH (launch, advice->input->tried.launches)
        if (launch->variant == variant->index)
            return false;
    return advice->has_program
               ? variant->own || !advice->gains.rows.at[variant->index].runs->ruled_out
               : advice->cells.timings.count > 0;
}

static bool answers_for_program(const struct advice *advice)
{
    struct schedule schedule = advice_schedule(advice);
    bool open = false;
    LIST_EACH (row, advice->gains.rows)
        open |= !row->runs->ruled_out && (advice_is_untried(advice, row->variant) ||
                                          row->gain.percent.value >= FASTER_WORTHWHILE_PERCENT);
    return !open || !schedule_next(&schedule).action;
}

static bool knows_library(const struct advice_file *tried)
{
    bool knows = true;
    LIST_EACH (launch, tried->launches)
        knows = text_equal(launch->stage, STAGE_LIBRARY) ? !*launch->failure : knows;
    return knows;
}

bool advice_check_answered(const struct advice *advice, struct error *error)
{
    bool answered = false, contended = false;
    if (advice->has_program && advice->gains.timings.winner != NONE)
        return true;
    if (!knows_library(&advice->input->tried))
        return error_set(
            error,
            "there is no advice, as the library's settings could not be read. bench_nbc must "
            "run under the same launcher as the program.");
    LIST_EACH (row, advice->cells.rows) {
        answered |=
            row->decision <= DECISION_KEEP || (row->decision == DECISION_UNCLEAR && row->confirmed);
        contended |= row->decision == DECISION_CONTENDED && !advice->has_program;
    }
    return (advice->has_program ? answers_for_program(advice) : answered) ||
           error_set(error,
                     contended
                         ? "there is no advice, as the workers lacked their cores. Give each rank "
                           "its own."
                         : "there is no advice, as too few launches fit in the time. Go on with "
                           "--resume, or raise --time-limit.");
}
