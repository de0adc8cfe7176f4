#include "report/ranking.h"

#include "base/units.h"
#include "report/summary.h"

#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>

/* The candidate that speaks for a cell: the chosen one, or else the first. */
static const struct candidate *speaker(const struct advice *advice, const struct candidate *first)
{
    const struct candidate *end = advice->candidates.at + advice->candidates.count;
    for (const struct candidate *at = first; at < end && at->step == first->step; at++)
        if (at->chosen)
            return at;
    return first;
}

static bool same_answer(const struct candidate *a, const struct candidate *b)
{
    return text_equal(a->collective, b->collective) && a->decision == b->decision &&
           (a->decision != DECISION_CHANGE || text_equal(a->name, b->name));
}

/* Says the answer for a range of cells; `least` and `most` have its smallest and largest gain. */
static void say_range(struct findings *findings, const struct candidate *first,
                      const struct candidate *last, const struct candidate *least,
                      const struct candidate *most)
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
    const struct candidate *first = NULL, *last = NULL, *least = NULL, *most = NULL;
    LIST_EACH (candidate, advice->candidates) {
        if (candidate->place != 1)
            continue;
        const struct candidate *now = speaker(advice, candidate);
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

static void say_remedy(struct ranking *ranking, const struct remedy *remedy)
{
    struct findings *findings = &ranking->findings;
    int64_t launched = 0, failed = 0, cells = 0;
    const char *failure = "";
    LIST_EACH (launch, ranking->trial.launches) {
        launched += launch->remedy == remedy->index;
        if (launch->remedy == remedy->index && *launch->failure) {
            failed++;
            failure = launch->failure;
        }
    }
    bool contended = false;
    LIST_EACH (candidate, ranking->advice.candidates) {
        cells += candidate->remedy == remedy;
        contended |= candidate->remedy == remedy && candidate->contended;
    }
    if (failed)
        FINDING(findings, "warning", NONE, "failed",
                "%s failed in %" PRId64 " of %" PRId64 " launches: %s", remedy->name, failed,
                launched, failure);
    else if (cells == 0)
        FINDING(findings, "warning", NONE, "untried",
                "%s was not measured in the time allowed. Raise --time-limit.", remedy->name);
    if (contended)
        FINDING(findings, "note", NONE, "contended",
                "%s is ruled out: its workers lacked their cores.", remedy->name);
}

bool ranking_read(const char *path, struct ranking *ranking, struct error *error)
{
    *ranking = (struct ranking){0};
    if (!trial_read(path, &ranking->trial, error))
        return false;
    struct pool *pool = &ranking->findings.pool;
    const char *folder = dirname(text_format(pool, "%s", path));
    ranking->runs = NEW(struct run, ranking->trial.launches.count);
    ranking->launches = NEW(struct results, ranking->trial.launches.count);
    for (int64_t i = 0; i < ranking->trial.launches.count; i++) {
        const struct launch *launch = &ranking->trial.launches.at[i];
        if (*launch->failure)
            continue;
        if (!run_read(text_format(pool, "%s/%s", folder, launch->file), &ranking->runs[i], error))
            return false;
        results_build(&ranking->runs[i], 1, &ranking->launches[i]);
        if (ranking->findings.rows.count == 0)
            findings_add_setup(&ranking->findings, &ranking->runs[i]);
    }
    advice_build(&ranking->trial, ranking->launches, &ranking->advice);
    say_answers(&ranking->findings, &ranking->advice);
    LIST_EACH (remedy, ranking->trial.remedies)
        say_remedy(ranking, remedy);
    return true;
}

void ranking_release(struct ranking *ranking)
{
    for (int64_t i = 0; ranking->runs && i < ranking->trial.launches.count; i++) {
        results_release(&ranking->launches[i]);
        run_release(&ranking->runs[i]);
    }
    free(ranking->runs);
    free(ranking->launches);
    findings_release(&ranking->findings);
    advice_release(&ranking->advice);
    trial_release(&ranking->trial);
}

static const char *with_interval(struct pool *pool, struct estimate estimate, const char *unit)
{
    double half = stats_half_width(estimate);
    return isnan(half) ? text_format(pool, "%.1f %s", estimate.value, unit)
                       : text_format(pool, "%.1f +- %.1f %s", estimate.value, half, unit);
}

void ranking_print_summary(FILE *out, const struct ranking *ranking)
{
    struct pool pool = {0};
    summary_print_setup(out, &ranking->findings);
    LIST_EACH (candidate, ranking->advice.candidates) {
        if (candidate->place == 1)
            fprintf(out, "\n%s, %s, with %s of compute\n  %-28s %24s %20s %9s\n",
                    candidate->collective, units_size((double)candidate->bytes).text,
                    units_duration(1e3 * candidate->comp_us).text, "", "total time", "saved",
                    "launches");
        fprintf(out, "%c %-28s %24s %20s %9" PRId64 "%s\n", candidate->chosen ? '*' : ' ',
                candidate->name, with_interval(&pool, candidate->total_us, "us"),
                with_interval(&pool, candidate->gain_percent, "%"), candidate->launches,
                candidate->contended ? "  contended" : "");
    }
    fputc('\n', out);
    summary_print_sentences(out, &ranking->findings, NONE);
    text_release(&pool);
}

void ranking_print_table(FILE *out, enum table_format format, const struct ranking *ranking)
{
    static const struct field columns[] = {
        FIELD(candidate, TEXT, collective),
        FIELD(candidate, COUNT, step),
        FIELD(candidate, COUNT, bytes),
        FIELD(candidate, REAL, comp_us),
        FIELD(candidate, COUNT, place),
        FIELD_AS("variant", candidate, TEXT, name),
        FIELD(candidate, COUNT, launches),
        FIELD_AS("total_us", candidate, REAL, total_us.value),
        FIELD_AS("total_low_us", candidate, REAL, total_us.low),
        FIELD_AS("total_high_us", candidate, REAL, total_us.high),
        FIELD_AS("gain_percent", candidate, REAL, gain_percent.value),
        FIELD_AS("gain_low", candidate, REAL, gain_percent.low),
        FIELD_AS("gain_high", candidate, REAL, gain_percent.high),
        FIELD(candidate, COUNT, contended),
        FIELD(candidate, COUNT, chosen),
        FIELD_AS("decision", candidate, TEXT, decision_name),
        FIELD(candidate, TEXT, flags),
        FIELD(candidate, TEXT, variables),
        {0},
    };
    table_print(out, format, TABLE_OF(columns, ranking->advice.candidates));
}
