#include "report/advice/advice_report.h"

#include "analysis/advice/safety.h"
#include "report/advice/cell_sentences.h"
#include "report/advice/launch_sentences.h"
#include "report/advice/program_sentences.h"

#include <stdlib.h>

void advice_report_judge(struct advice_input *input, struct advice_report *report)
{
    *report = (struct advice_report){input, .has_program = advice_file_has_program(&input->tried)};
    advice_build(&input->tried, input->results.at, &report->cells);
    if (report->has_program)
        program_gains_build(&input->tried, input->times.at, &input->first.profile, &report->gains);
}

void advice_report_build(struct advice_input *input, struct advice_report *report)
{
    advice_report_judge(input, report);
    (report->has_program ? program_sentences_add : cell_sentences_add)(report);
    launch_sentences_add(report);
}

void advice_report_release(struct advice_report *report)
{
    findings_release(&report->findings);
    program_gains_release(&report->gains);
    advice_release(&report->cells);
}

struct schedule advice_report_schedule(const struct advice_report *report)
{
    const struct advice_file *tried = &report->input->tried;
    return (struct schedule){
        tried,
        report->has_program ? &report->gains.timings : report->cells.timings.at,
        report->has_program ? 1 : report->cells.timings.count,
        strtol(advice_file_remark(tried, "launches"), NULL, 10) % ADVICE_PASSES_MAX,
        tried->launches.count,
        INT32_MAX};
}

const struct variant *advice_report_exported(const struct advice_report *report)
{
    int64_t winner = report->gains.timings.winner;
    return !report->has_program ? safety_exported(&report->cells)
           : winner == NONE     ? NULL
                                : report->gains.rows.at[winner].variant;
}

/* Up to version 2, a setting reached the program only by way of the cells. */
bool advice_report_is_untried(const struct advice_report *report, const struct variant *variant)
{
    LIST_EACH (launch, report->input->tried.launches)
        if (launch->variant == variant->index)
            return false;
    return report->has_program
               ? variant->own || !report->gains.rows.at[variant->index].runs->ruled_out
               : report->cells.timings.count > 0;
}

static bool answers_for_program(const struct advice_report *report)
{
    struct schedule schedule = advice_report_schedule(report);
    bool open = false;
    LIST_EACH (row, report->gains.rows)
        open |= !row->runs->ruled_out && (advice_report_is_untried(report, row->variant) ||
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

bool advice_report_check_answered(const struct advice_report *report, struct error *error)
{
    bool answered = false, contended = false;
    if (report->has_program && report->gains.timings.winner != NONE)
        return true;
    if (!knows_library(&report->input->tried))
        return error_set(
            error,
            "there is no advice, as the library's settings could not be read. bench_nbc must "
            "run under the same launcher as the program.");
    LIST_EACH (row, report->cells.rows) {
        answered |=
            row->decision <= DECISION_KEEP || (row->decision == DECISION_UNCLEAR && row->confirmed);
        contended |= row->decision == DECISION_CONTENDED && !report->has_program;
    }
    return (report->has_program ? answers_for_program(report) : answered) ||
           error_set(error,
                     contended
                         ? "there is no advice, as the workers lacked their cores. Give each rank "
                           "its own."
                         : "there is no advice, as too few launches fit in the time. Go on with "
                           "--resume, or raise --time-limit.");
}
