#include "report/program_report.h"

#include "base/units.h"
#include "report/profile/load.h"

#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>

/* So many changes of code are listed. */
#define CHANGES_MAX 3

static const char *seconds(struct pool *pool, double s)
{
    return text_format(pool, "%s%s", s < 0 ? "-" : "", units_duration(1e9 * fabs(s)).text);
}

static void say_measured(struct program_report *report, const struct prediction *row)
{
    struct pool *pool = &report->findings.pool;
    const char *label = advice_label(row->variant),
               *interval = isnan(row->measured_s.low)
                               ? "no interval"
                               : text_format(pool, "95%% interval %s to %s",
                                             seconds(pool, row->measured_s.low),
                                             seconds(pool, row->measured_s.high)),
               *figures = text_format(pool,
                                      "saved %s, or %.0f%% of the run (%s, from %" PRId64
                                      " run%s with it and without); %s was predicted.",
                                      seconds(pool, row->measured_s.value),
                                      row->measured_percent.value, interval, row->runs,
                                      text_plural(row->runs), seconds(pool, row->predicted_s));
    if (row->chosen)
        FINDING(&report->findings, "verdict", NONE, "measured", "Use %s. It %s%s",
                row->variant->variables, figures,
                row->risk == RISK_LAST_BITS
                    ? " It may change the last bits of a floating-point sum."
                    : "");
    else
        FINDING(&report->findings, "verdict", NONE, "not-advised", "Not advised: %s %s", label,
                figures);
}

static void say_settings(struct program_report *report)
{
    bool chosen = false, timed = false, untimed = false;
    LIST_EACH (row, report->predictions.rows) {
        if (row->chosen)
            say_measured(report, row);
        chosen |= row->chosen;
        timed |= row->runs > 1;
        untimed |= row->runs < 2 && !row->changes_code &&
                   predictions_worth_timing(row, &report->profile.sites);
    }
    if (!chosen)
        FINDING(&report->findings, "verdict", NONE, untimed && !timed ? "untimed" : "no-setting",
                "%s",
                timed     ? "No setting is advised: none clearly saved the program 5% of its time."
                : untimed ? "No setting is advised, as there was no time to run the program with "
                            "those that may help. Raise --time-limit."
                          : "No setting is advised: none is predicted to save enough for the "
                            "program to be timed with it.");
    LIST_EACH (row, report->predictions.rows)
        if (row->runs > 0 && !row->chosen)
            say_measured(report, row);
}

static void say_unsafe(struct program_report *report)
{
    const char *unsafe = "";
    LIST_EACH (row, report->predictions.rows)
        if (row->risk == RISK_WRONG_RESULT)
            unsafe = text_join(&report->findings.pool, unsafe, ", ", row->variant->variables);
    if (*unsafe)
        FINDING(&report->findings, "note", NONE, "unsafe",
                "The program has a reduction whose operation does not commute, and a forced "
                "algorithm may combine the ranks' data in another order. So these are ruled out: "
                "%.600s.",
                unsafe);
}

static void say_changes_of_code(struct program_report *report)
{
    struct findings *findings = &report->findings;
    const struct site_results *sites = &report->profile.sites;
    int listed = 0;
    LIST_EACH (row, report->predictions.rows)
        if (row->changes_code && row->site && predictions_worth_timing(row, sites) &&
            listed++ < CHANGES_MAX)
            FINDING(findings, "note", NONE, "change-of-code",
                    "A change of code, predicted and not measured: %s, at %s, would save %s.",
                    row->variant->action, row->site->name,
                    seconds(&findings->pool, row->predicted_s));
    for (const struct site_result *site = sites->rows.at;
         site && site < sites->rows.at + sites->top; site++)
        if (site->class != SITE_WAITS_BESIDE_COMPUTE && site->exposed_percent >= 1)
            FINDING(findings, "note", NONE, "change-of-code",
                    "A change of code, not measured: %s %s at %s could hide %s at the most.",
                    site->class == SITE_BLOCKS
                        ? "a non-blocking call, with compute before its wait, in place of"
                        : "compute before the wait for",
                    site->site.call, site->name, seconds(&findings->pool, site->exposed_s));
}

static void say_all(struct program_report *report)
{
    *LIST_ADD(report->findings.rows) = report->profile.findings.rows.at[0];
    say_settings(report);
    say_unsafe(report);
    say_changes_of_code(report);
    LIST_EACH (finding, report->profile.findings.rows)
        if (text_equal(finding->kind, "setup"))
            *LIST_ADD(report->findings.rows) = *finding;
    LIST_EACH (finding, report->cells.findings.rows)
        if (text_equal(finding->kind, "warning"))
            *LIST_ADD(report->findings.rows) = *finding;
}

static double run_seconds(struct program_report *report, const char *path)
{
    struct profile profile;
    struct error error;
    double s = NAN;
    if (load_profile(&path, 1, &profile, &error))
        s = (double)profile.totals.at->run_ns / (double)profile.totals.at->ranks / 1e9;
    else
        FINDING(&report->cells.findings, "warning", NONE, "left-out-file", "A run was left out: %s",
                text_clean(error.message));
    profile_release(&profile);
    return s;
}

bool program_report_read(const char *path, struct program_report *report, struct error *error)
{
    *report = (struct program_report){0};
    if (!advice_report_read(path, &report->cells, error))
        return false;
    const struct advice_file *tried = &report->cells.tried;
    struct pool *pool = &report->findings.pool;
    const char *folder = dirname(text_format(pool, "%s", path));
    report->has_program = text_equal(tried->launches.at->stage, STAGE_PROFILE);
    if (!report->has_program)
        return true;
    const char *first = text_format(pool, "%s/%s", folder, tried->launches.at->file);
    if (!profile_report_read(&first, 1, &report->profile, error))
        return false;
    double *run_s = NEW(double, tried->launches.count);
    for (int64_t i = 0; i < tried->launches.count; i++) {
        const struct launch *launch = &tried->launches.at[i];
        bool timed = text_equal(launch->stage, STAGE_PROGRAM) && !*launch->failure;
        run_s[i] =
            timed ? run_seconds(report, text_format(pool, "%s/%s", folder, launch->file)) : NAN;
    }
    predictions_build(tried, &report->cells.advice, &report->profile.sites,
                      safety_reductions(&report->profile.profile), run_s, &report->predictions);
    free(run_s);
    say_all(report);
    return true;
}

void program_report_release(struct program_report *report)
{
    findings_release(&report->findings);
    free(report->predictions.rows.at);
    profile_report_release(&report->profile);
    advice_report_release(&report->cells);
}

const struct findings *program_report_findings(const struct program_report *report)
{
    return report->has_program ? &report->findings : &report->cells.findings;
}

void program_report_print_summary(FILE *out, const struct program_report *report)
{
    if (!report->has_program) {
        advice_report_print_summary(out, &report->cells);
        return;
    }
    findings_print_setup(out, &report->findings);
    fputc('\n', out);
    findings_print_sentences(out, &report->findings, NONE);
}

void program_report_print_table(FILE *out, enum table_format format,
                                const struct program_report *report)
{
    struct table_values rows = {0};
    LIST_EACH (row, report->predictions.rows)
        TABLE_ROW(&rows, {.text = advice_label(row->variant)}, {row->changes_code},
                  {.real = row->predicted_s}, {.real = row->measured_s.value},
                  {.real = row->measured_s.low}, {.real = row->measured_s.high},
                  {.real = row->measured_percent.value}, {row->runs}, {row->failed}, {row->chosen},
                  {.text = row->site ? row->site->name : ""});
    table_print_values(out, format,
                       "variant:text changes_code:count predicted_s:real measured_s:real "
                       "measured_low_s:real measured_high_s:real "
                       "measured_percent:real runs:count failed:count chosen:count site:text",
                       &rows);
}
