#include "report/advice_report.h"

#include "analysis/advice/safety.h"
#include "base/units.h"
#include "report/phrases.h"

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
           (a->decision != DECISION_CHANGE || text_equal(a->name, b->name)) &&
           (a->most_percent < STEP_WORTHWHILE_PERCENT) ==
               (b->most_percent < STEP_WORTHWHILE_PERCENT);
}

/* Neighbouring cells with one answer. */
struct range {
    const struct variant_result *first, *last;
    double gains[2], plain_gains[2], most[2]; /* the least and the most of each */
};

static void widen(double bounds[2], double value)
{
    bounds[0] = fmin(bounds[0], value);
    bounds[1] = fmax(bounds[1], value);
}

static const char *saving(struct pool *pool, const struct range *range)
{
    const struct variant_result *row = range->first;
    const char *text = text_format(
        pool, "%s of the %s time", phrases_percents(pool, range->gains[0], range->gains[1]),
        text_equal(row->baseline, "plain") ? "plain non-blocking" : "blocking");
    if (row == range->last)
        text = text_format(pool, "%s (95%% interval %.0f%% to %.0f%%)", text, row->gain_percent.low,
                           row->gain_percent.high);
    if (!text_equal(row->baseline, "plain") && !text_equal(row->name, "plain") &&
        range->plain_gains[0] > 0)
        text = text_format(pool, "%s, and %s for code that is non-blocking already", text,
                           phrases_percents(pool, range->plain_gains[0], range->plain_gains[1]));
    return text;
}

static void say_range(struct findings *findings, const struct range *range)
{
    struct pool *pool = &findings->pool;
    const struct variant_result *row = range->first;
    const char *where = phrases_sizes(pool, row->collective, row->bytes, range->last->bytes),
               *most = phrases_percents(pool, range->most[0], range->most[1]),
               *call =
                   text_equal(row->baseline, "plain") ? "plain non-blocking call" : "blocking call",
               *answer;
    if (row->decision == DECISION_CHANGE)
        answer = text_format(
            pool, "use %s (%s). It saves %s. At most %s could be won. Flags: %s. Variables: %s.",
            row->label, row->action, saving(pool, range), most, *row->flags ? row->flags : "none",
            *row->variables ? row->variables : "none");
    else if (row->decision == DECISION_KEEP && range->most[1] < STEP_WORTHWHILE_PERCENT)
        answer = text_format(pool,
                             "keep the %s. At most %s could be won, since all the rest is compute.",
                             call, most);
    else if (row->decision == DECISION_KEEP)
        answer = text_format(pool,
                             "keep the %s. Communication takes %s of the step, but no variant was "
                             "seen to save %.0f%%.",
                             call, most, STEP_WORTHWHILE_PERCENT);
    else if (row->decision == DECISION_UNCLEAR)
        answer = text_format(
            pool,
            "no clear difference from the %s, where at most %s could be won. More launches "
            "(--launches, --time-limit) may show one.",
            call, most);
    else
        answer = "cannot tell, as the workers lacked their cores. Give each rank its own cores on "
                 "a quiet node.";
    FINDING(findings, "verdict", NONE, row->decision_name, "%s: %s", where, answer);
}

static void say_answers(struct findings *findings, const struct advice *advice)
{
    struct range range = {0};
    LIST_EACH (row, advice->rows) {
        if (row->place != 1)
            continue;
        const struct variant_result *now = chosen_or_first(advice, row);
        if (range.first && !same_answer(range.first, now)) {
            say_range(findings, &range);
            range.first = NULL;
        }
        if (!range.first)
            range = (struct range){now, now, {NAN, NAN}, {NAN, NAN}, {NAN, NAN}};
        range.last = now;
        widen(range.gains, now->gain_percent.value);
        widen(range.plain_gains, now->plain_gain_percent.value);
        widen(range.most, now->most_percent);
    }
    if (range.first)
        say_range(findings, &range);
    else
        FINDING(findings, "verdict", NONE, "none",
                "No launch measured anything, so there is no advice.");
}

/* Of each setting that wins somewhere, once. */
static void say_settings(struct findings *findings, const struct advice *advice)
{
    const struct variant *exported = safety_exported(advice);
    bool said[ADVICE_VARIANTS_MAX] = {0};
    LIST_EACH (row, advice->rows) {
        if (!safety_wins_with_settings(row) || said[row->variant->index])
            continue;
        said[row->variant->index] = true;
        const struct variant_result *loss = safety_worst_loss(advice, row);
        if (loss)
            FINDING(
                findings, "warning", NONE, "loss",
                "%s costs %.0f%% at %s. A variable holds for every size, so it is not exported.",
                row->variables, -safety_own_gain(loss).value,
                phrases_sizes(&findings->pool, loss->collective, loss->bytes, loss->bytes));
        else if (exported && row->variant != exported)
            FINDING(findings, "note", NONE, "not-together",
                    "%s is not exported, as it never ran together with %s. To measure both, give "
                    "them as one --try.",
                    row->variables, exported->variables);
        if (safety_risk(row->variant, REDUCES_WITH_ROUNDING) != RISK_NONE)
            FINDING(findings, "warning", NONE, "reorders",
                    "%s may change the last bits of a floating-point sum.%s", row->variables,
                    safety_risk(row->variant, REDUCES_IN_ORDER) != RISK_NONE
                        ? " Do not use it in a program with a reduction that does not commute; "
                          "--program checks for that."
                        : "");
    }
}

static bool is_contended(const struct results *results)
{
    LIST_EACH (cell, results->cells)
        if (cell->verdict == VERDICT_CONTENDED)
            return true;
    return false;
}

/* Returns whether the variant was launched at all. */
static bool say_variant(struct advice_report *report, const struct variant *variant)
{
    struct findings *findings = &report->findings;
    int64_t launched = 0, failed = 0, contended = 0;
    const char *failure = "", *label = advice_label(variant);
    for (int64_t i = 0; i < report->tried.launches.count; i++) {
        const struct launch *launch = &report->tried.launches.at[i];
        if (launch->variant != variant->index)
            continue;
        launched++;
        contended += is_contended(&report->launches[i]);
        failed += *launch->failure != '\0';
        failure = *launch->failure ? launch->failure : failure;
    }
    if (failed)
        FINDING(findings, "warning", NONE, "failed",
                "%s failed in %" PRId64 " of %" PRId64 " launches: %s", label, failed, launched,
                failure);
    if (contended && contended == launched)
        FINDING(findings, "note", NONE, "contended",
                "%s is ruled out: its workers lacked their cores.", label);
    else if (contended)
        FINDING(findings, "note", NONE, "contended",
                "%" PRId64 " of the %" PRId64 " launches of %s %s contended, and left out.",
                contended, launched, label, contended == 1 ? "was" : "were");
    return launched > 0;
}

static void say_variants(struct advice_report *report)
{
    struct findings *findings = &report->findings;
    const char *untried = "";
    LIST_EACH (variant, report->tried.variants)
        if (!say_variant(report, variant))
            untried = text_join(&findings->pool, untried, ", ", advice_label(variant));
    if (*untried && advice_has_stake(&report->advice))
        FINDING(findings, "warning", NONE, "untried",
                "There was no time for %.600s. Raise --time-limit, or choose with --only.",
                untried);
    LIST_EACH (remark, report->tried.remarks) {
        if (text_equal(remark->key, "unknown-variable"))
            FINDING(findings, "warning", NONE, remark->key,
                    "The library does not know %s, so that changes nothing. Check its spelling.",
                    remark->value);
        if (text_equal(remark->key, "foreign-variable"))
            FINDING(
                findings, "warning", NONE, remark->key,
                "The library does not know %s. It changes nothing, unless something else reads it.",
                remark->value);
    }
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
        if (*launch->failure || advice_file_is_program(launch))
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
    /* For a program, its own runs decide what is exported. */
    if (!advice_file_is_program(report->tried.launches.at))
        say_settings(&report->findings, &report->advice);
    say_variants(report);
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
    /* The baseline has no width, as the others are measured against it. */
    return half > 0 ? text_format(pool, "%.1f +- %.1f %s", estimate.value, half, unit)
                    : text_format(pool, "%.1f %s", estimate.value, unit);
}

void advice_report_print_summary(FILE *out, const struct advice_report *report)
{
    struct pool pool = {0};
    findings_print_setup(out, &report->findings);
    LIST_EACH (row, report->advice.rows) {
        if (row->place == 1)
            fprintf(out, "\n%s, with %s of compute\n  %24s %20s %9s  %s\n",
                    phrases_sizes(&pool, row->collective, row->bytes, row->bytes),
                    units_duration(1e3 * row->comp_us).text, "time of a step", "saved", "launches",
                    "variant");
        fprintf(out, "%c %24s %20s %9" PRId64 "  %s%s\n", row->chosen ? '*' : ' ',
                with_interval(&pool, row->total_us, "us"),
                with_interval(&pool, row->gain_percent, "%"), row->launches, row->label,
                row->failed      ? " (failed)"
                : row->contended ? " (contended)"
                                 : "");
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
        FIELD_AS("variant", variant_result, TEXT, label),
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
        FIELD(variant_result, TEXT, name),
        FIELD(variant_result, TEXT, baseline),
        FIELD_AS("plain_gain_percent", variant_result, REAL, plain_gain_percent.value),
        FIELD(variant_result, REAL, most_percent),
        FIELD(variant_result, COUNT, confirmed),
        FIELD(variant_result, COUNT, failed),
        {0},
    };
    table_print(out, format, TABLE_OF(columns, report->advice.rows));
}
