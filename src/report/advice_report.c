#include "report/advice_report.h"

#include "base/units.h"

#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>

/* The row that answers for a cell: the chosen one, or else the first. */
static const struct variant_result *chosen_or_first(const struct advice *advice,
                                                    const struct variant_result *first)
{
    const struct variant_result *end = advice->rows.at + advice->rows.count;
    for (const struct variant_result *at = first; at < end && at->step == first->step; at++)
        if (at->chosen)
            return at;
    return first;
}

static bool same_answer(const struct variant_result *a, const struct variant_result *b)
{
    return text_equal(a->collective, b->collective) && a->decision == b->decision &&
           (a->decision != DECISION_CHANGE || text_equal(a->name, b->name));
}

/* Says the answer for a range of cells; `least` and `most` have its smallest and largest gain. */
static void say_range(struct findings *findings, const struct variant_result *first,
                      const struct variant_result *last, const struct variant_result *least,
                      const struct variant_result *most)
{
    static const char *const without_change[] = {
        [DECISION_KEEP] = "keep the blocking call. No remedy can save 5% of the time.",
        [DECISION_UNCLEAR] = "no clear difference from the blocking call. More launches "
                             "(--launches, --time-limit) may show one.",
        [DECISION_CONTENDED] = "cannot tell, as the workers lacked their cores. Give each rank its "
                               "own cores on a quiet node.",
    };
    struct pool *pool = &findings->pool;
    const char *where = first->collective;
    if (last->bytes)
        where = text_format(pool, "%s, %s", where, units_size((double)first->bytes).text);
    if (last->bytes != first->bytes)
        where = text_format(pool, "%s to %s", where, units_size((double)last->bytes).text);
    if (first->decision != DECISION_CHANGE) {
        FINDING(findings, "verdict", NONE, first->decision_name, "%s: %s", where,
                without_change[first->decision]);
        return;
    }
    struct estimate gain = least->gain_percent;
    const char *saving =
        least == most
            ? text_format(pool, "%.0f%% of the blocking time (95%% interval %.0f%% to %.0f%%)",
                          gain.value, gain.low, gain.high)
            : text_format(pool, "%.0f%% to %.0f%% of the blocking time", gain.value,
                          most->gain_percent.value);
    FINDING(findings, "verdict", NONE, "change",
            "%s: use %s (%s). It saves %s. Flags: %s. Variables: %s.", where, first->name,
            first->action, saving, *first->flags ? first->flags : "none",
            *first->variables ? first->variables : "none");
}

static void say_answers(struct findings *findings, const struct advice *advice)
{
    const struct variant_result *first = NULL, *last = NULL, *least = NULL, *most = NULL;
    LIST_EACH (row, advice->rows) {
        if (row->place != 1)
            continue;
        const struct variant_result *now = chosen_or_first(advice, row);
        if (first && !same_answer(first, now)) {
            say_range(findings, first, last, least, most);
            first = NULL;
        }
        if (!first)
            first = least = most = now;
        least = now->gain_percent.value < least->gain_percent.value ? now : least;
        most = now->gain_percent.value > most->gain_percent.value ? now : most;
        last = now;
    }
    if (first)
        say_range(findings, first, last, least, most);
    else
        FINDING(findings, "verdict", NONE, "none",
                "No launch measured anything, so there is no advice.");
}

static void say_variant(struct advice_report *report, const struct variant *variant)
{
    struct findings *findings = &report->findings;
    int64_t launched = 0, failed = 0, cells = 0;
    const char *failure = "";
    LIST_EACH (launch, report->tried.launches) {
        launched += launch->variant == variant->index;
        if (launch->variant == variant->index && *launch->failure) {
            failed++;
            failure = launch->failure;
        }
    }
    bool contended = false;
    LIST_EACH (row, report->advice.rows) {
        cells += row->variant == variant;
        contended |= row->variant == variant && row->contended;
    }
    if (failed)
        FINDING(findings, "warning", NONE, "failed",
                "%s failed in %" PRId64 " of %" PRId64 " launches: %s", variant->name, failed,
                launched, failure);
    else if (cells == 0)
        FINDING(findings, "warning", NONE, "untried",
                "%s was not measured in the time allowed. Raise --time-limit.", variant->name);
    if (contended)
        FINDING(findings, "note", NONE, "contended",
                "%s is ruled out: its workers lacked their cores.", variant->name);
}

bool advice_report_read(const char *path, struct advice_report *report, struct error *error)
{
    *report = (struct advice_report){0};
    if (!advice_file_read(path, &report->tried, error))
        return false;
    struct pool *pool = &report->findings.pool;
    const char *folder = dirname(text_format(pool, "%s", path));
    int64_t read = 0;
    report->runs = NEW(struct run, report->tried.launches.count);
    report->launches = NEW(struct results, report->tried.launches.count);
    for (int64_t i = 0; i < report->tried.launches.count; i++) {
        const struct launch *launch = &report->tried.launches.at[i];
        if (*launch->failure)
            continue;
        if (!run_read(text_format(pool, "%s/%s", folder, launch->file), &report->runs[i], error)) {
            FINDING(&report->findings, "warning", NONE, "left-out-file",
                    "A launch was left out: %s", text_clean(error->message));
            continue;
        }
        results_build(&report->runs[i], 1, &report->launches[i]);
        if (read++ == 0)
            run_findings_add_setup(&report->findings, &report->runs[i]);
    }
    if (read == 0 && report->findings.rows.count > 0)
        return false;
    advice_build(&report->tried, report->launches, &report->advice);
    say_answers(&report->findings, &report->advice);
    LIST_EACH (variant, report->tried.variants)
        say_variant(report, variant);
    return true;
}

void advice_report_release(struct advice_report *report)
{
    for (int64_t i = 0; report->runs && i < report->tried.launches.count; i++) {
        results_release(&report->launches[i]);
        run_release(&report->runs[i]);
    }
    free(report->runs);
    free(report->launches);
    findings_release(&report->findings);
    advice_release(&report->advice);
    advice_file_release(&report->tried);
}

static const char *with_interval(struct pool *pool, struct estimate estimate, const char *unit)
{
    double half = stats_half_width(estimate);
    return isnan(half) ? text_format(pool, "%.1f %s", estimate.value, unit)
                       : text_format(pool, "%.1f +- %.1f %s", estimate.value, half, unit);
}

void advice_report_print_summary(FILE *out, const struct advice_report *report)
{
    struct pool pool = {0};
    findings_print_setup(out, &report->findings);
    LIST_EACH (row, report->advice.rows) {
        if (row->place == 1)
            fprintf(out, "\n%s, %s, with %s of compute\n  %-28s %24s %20s %9s\n", row->collective,
                    units_size((double)row->bytes).text, units_duration(1e3 * row->comp_us).text,
                    "", "total time", "saved", "launches");
        fprintf(out, "%c %-28s %24s %20s %9" PRId64 "%s\n", row->chosen ? '*' : ' ', row->name,
                with_interval(&pool, row->total_us, "us"),
                with_interval(&pool, row->gain_percent, "%"), row->launches,
                row->contended ? "  contended" : "");
    }
    fputc('\n', out);
    findings_print_sentences(out, &report->findings, NONE);
    text_release(&pool);
}

void advice_report_print_table(FILE *out, enum table_format format,
                               const struct advice_report *report)
{
    static const struct field columns[] = {
        FIELD(variant_result, TEXT, collective),
        FIELD(variant_result, COUNT, step),
        FIELD(variant_result, COUNT, bytes),
        FIELD(variant_result, REAL, comp_us),
        FIELD(variant_result, COUNT, place),
        FIELD_AS("variant", variant_result, TEXT, name),
        FIELD(variant_result, COUNT, launches),
        FIELD_AS("total_us", variant_result, REAL, total_us.value),
        FIELD_AS("total_low_us", variant_result, REAL, total_us.low),
        FIELD_AS("total_high_us", variant_result, REAL, total_us.high),
        FIELD_AS("gain_percent", variant_result, REAL, gain_percent.value),
        FIELD_AS("gain_low", variant_result, REAL, gain_percent.low),
        FIELD_AS("gain_high", variant_result, REAL, gain_percent.high),
        FIELD(variant_result, COUNT, contended),
        FIELD(variant_result, COUNT, chosen),
        FIELD_AS("decision", variant_result, TEXT, decision_name),
        FIELD(variant_result, TEXT, flags),
        FIELD(variant_result, TEXT, variables),
        {0},
    };
    table_print(out, format, TABLE_OF(columns, report->advice.rows));
}
