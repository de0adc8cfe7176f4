#include "report/compare_report.h"

#include "analysis/config_diff.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_side(struct findings *findings, const char *side, const struct run_set *set)
{
    int64_t count = set->runs.count;
    FINDING(findings, "setup", NONE, side, "%s%s", set->runs.at->path,
            count > 1 ? text_format(&findings->pool, " and %" PRId64 " more", count - 1) : "");
    LIST_EACH (run, set->runs)
        if (!run_is_complete(run))
            FINDING(findings, "warning", NONE, "incomplete", "%s is incomplete.", run->path);
}

static void add_obstacles(struct findings *findings, const struct comparison *comparison)
{
    struct obstacle {
        const char *reason;
        int64_t cells;
    };
    LIST(struct obstacle) obstacles = {0};
    LIST_EACH (pair, comparison->pairs) {
        struct obstacle *known = NULL;
        LIST_EACH (obstacle, obstacles)
            known = text_equal(obstacle->reason, pair->reason) ? obstacle : known;
        known = known ? known : LIST_ADD(obstacles);
        *known = (struct obstacle){pair->reason, known->cells + 1};
    }
    LIST_EACH (obstacle, obstacles)
        if (*obstacle->reason)
            FINDING(findings, "note", NONE, "unknown", "%" PRId64 " cell%s cannot be compared: %s.",
                    obstacle->cells, text_plural(obstacle->cells), obstacle->reason);
    free(obstacles.at);
}

void compare_report_findings(struct findings *findings, const struct run_set *before,
                             const struct run_set *after, const struct comparison *comparison)
{
    *findings = (struct findings){0};
    add_side(findings, "Old", before);
    add_side(findings, "New", after);
    struct differences differences;
    config_diff(before->runs.at, after->runs.at, &differences);
    LIST_EACH (difference, differences.rows)
        FINDING(findings, "setup", NONE, "Differs", "%s: %s -> %s", difference->key,
                difference->before, difference->after);
    if (differences.rows.count == 0)
        FINDING(findings, "setup", NONE, "Differs", "nothing in the settings or the placement");
    config_diff_release(&differences);

    const int64_t *counts = comparison->counts;
    int64_t compared = comparison->pairs.count - counts[CHANGE_UNKNOWN],
            worse = compare_regressions(comparison);
    if (compared == 0)
        FINDING(findings, "verdict", NONE, "none",
                "These runs cannot be compared: no cell has a like result in both.");
    else
        FINDING(findings, "verdict", NONE, worse ? "regression" : "no-regression",
                "%s: of %" PRId64 " cell%s compared, %" PRId64 " got worse, %" PRId64
                " got better and %" PRId64 " stayed within noise.",
                worse ? "Regression" : "No regression", compared, text_plural(compared), worse,
                counts[CHANGE_BETTER] + counts[CHANGE_FASTER], counts[CHANGE_SAME]);
    add_obstacles(findings, comparison);
}

void compare_report_print_summary(FILE *out, const struct findings *findings,
                                  const struct comparison *comparison)
{
    findings_print_setup(out, findings);
    bool headed = false;
    LIST_EACH (pair, comparison->pairs) {
        if (pair->change == CHANGE_SAME || pair->change == CHANGE_UNKNOWN)
            continue;
        if (!headed)
            fprintf(out, "\n%-22s %9s %9s %20s %23s  change\n", "collective", "size", "compute",
                    "overhead old -> new", "comm old -> new");
        headed = true;
        const struct result *a = &pair->before, *b = &pair->after;
        fprintf(out, "%-22s %9s %9s %11.2f -> %5.2f %10s -> %9s  %s\n", b->series.collective,
                units_size((double)b->cell.bytes).text,
                units_duration((double)b->cell.comp_target_ns).text,
                a->metrics[METRIC_OVERHEAD].value, b->metrics[METRIC_OVERHEAD].value,
                units_duration(1e3 * a->metrics[METRIC_COMM].value).text,
                units_duration(1e3 * b->metrics[METRIC_COMM].value).text, pair->change_name);
    }
    fputc('\n', out);
    findings_print_sentences(out, findings, NONE);
}

#define OF(side, name, type, member) \
    { \
        name, FIELD_##type, offsetof(struct pair, side) + offsetof(struct result, member), 0 \
    }
#define SIDE(prefix, side) \
    OF(side, prefix "bytes", COUNT, cell.bytes), \
        OF(side, prefix "comm_us", REAL, metrics[METRIC_COMM].value), \
        OF(side, prefix "overhead_ratio", REAL, metrics[METRIC_OVERHEAD].value), \
        OF(side, prefix "overhead_low", REAL, metrics[METRIC_OVERHEAD].low), \
        OF(side, prefix "overhead_high", REAL, metrics[METRIC_OVERHEAD].high), \
        OF(side, prefix "verdict", TEXT, verdict_name)

void compare_report_print_table(FILE *out, enum table_format format,
                                const struct comparison *comparison)
{
    static const struct field columns[] = {
        FIELD_AS("collective", pair, TEXT, after.series.collective),
        FIELD_AS("comm_target_us", pair, REAL, after.comm_target_us),
        FIELD_AS("comp_target_us", pair, REAL, after.comp_target_us),
        FIELD_AS("matched", pair, COUNT, after.cell.matched),
        FIELD_AS("probe", pair, COUNT, after.cell.probe),
        SIDE("old_", before),
        SIDE("new_", after),
        FIELD(pair, REAL, difference),
        FIELD(pair, REAL, noise),
        FIELD(pair, REAL, slowdown),
        FIELD_AS("change", pair, TEXT, change_name),
        FIELD(pair, TEXT, reason),
        FIELD_AS("row_comm_us", pair, REAL, after.row_comm_us),
        FIELD_AS("column_comp_us", pair, REAL, after.column_comp_us),
        FIELD_AS("nearest_diagonal", pair, COUNT, after.nearest_diagonal),
        {0},
    };
    table_print(out, format, TABLE_OF(columns, comparison->pairs));
}
