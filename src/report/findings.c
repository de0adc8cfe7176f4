#include "report/findings.h"

#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

const char *findings_series_title(struct pool *pool, const struct series *series)
{
    const struct {
        bool shown;
        const char *text;
    } traits[] = {
        {!text_equal(series->kernel, "gemm"), series->kernel},
        {!text_equal(series->progress, "none"), series->progress},
        {series->persistent, "persistent"},
        {!text_equal(series->datatype, text_equal(series->reduction, "none") ? "byte" : "float") &&
             !text_equal(series->datatype, "none"),
         series->datatype},
        {!text_equal(series->reduction, "none") && !text_equal(series->reduction, "sum"),
         series->reduction},
        {!text_equal(series->root, "none") && !text_equal(series->root, "0"),
         text_format(pool, "root %s", series->root)},
        {series->in_place, "in place"},
        {text_equal(series->layout, "strided"), "strided"},
        {text_equal(series->cache, "cold"), "cold"},
        {text_equal(series->counts, "uneven"), "uneven"},
        {series->communicators > 1,
         text_format(pool, "%" PRId64 " communicators", series->communicators)},
        {series->loop > 1, text_format(pool, "loop of %" PRId64, series->loop)},
    };
    const char *list = "";
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        if (traits[i].shown)
            list = text_join(pool, list, ", ", traits[i].text);
    return *list ? text_format(pool, "%s (%s)", series->collective, list) : series->collective;
}

static void add_ranks(struct findings *findings, const struct run *run)
{
    int64_t fewest = INT64_MAX, most = 0, hosts = run->hosts.count;
    LIST_EACH (rank, run->ranks) {
        fewest = MIN(fewest, rank->threads);
        most = MAX(most, rank->threads);
    }
    const char *from = fewest < most ? text_format(&findings->pool, "%" PRId64 " to ", fewest) : "";
    FINDING(findings, "setup", NONE, "Ranks",
            "%" PRId64 " on %" PRId64 " host%s, with %s%" PRId64 " thread%s each%s",
            run->ranks.count, hosts, text_plural(hosts), from, most, text_plural(most),
            run->ranks.at->spare_cpu == NONE ? "" : " and a spare core");
    const char *names = run->hosts.at->name;
    if (hosts > 1)
        names = text_join(&findings->pool, names, hosts > 2 ? " ... " : ", ",
                          run->hosts.at[hosts - 1].name);
    FINDING(findings, "setup", NONE, "Hosts", "%s (%s, %s)", names, run->hosts.at->cpu_model,
            run->hosts.at->isa);
}

void findings_add_setup(struct findings *findings, const struct run *run)
{
    FINDING(findings, "setup", NONE, "Library", "%s", run_fact(run, "system", "library"));
    add_ranks(findings, run);
    FINDING(findings, "setup", NONE, "Compute", "%s kernel, progress: %s",
            run_fact(run, "setting", "kernel"), run_fact(run, "setting", "progress"));
    const char *calibration = run_fact(run, "calibration", "file");
    FINDING(findings, "setup", NONE, "Calibration", "%s", *calibration ? calibration : "none");
    const char *variables = "";
    LIST_EACH (fact, run->facts)
        if (text_equal(fact->group, "env"))
            variables = text_format(&findings->pool, "%.600s%s%s=%.80s", variables,
                                    *variables ? " " : "", fact->key, fact->value);
    if (*variables)
        FINDING(findings, "setup", NONE, "Variables", "%s", text_clean((char *)variables));
    FINDING(findings, "setup", NONE, "Command", "%s", run_fact(run, "job", "command"));
    if (run->phases.count)
        FINDING(findings, "setup", NONE, "Started", "%s", units_date(run->phases.at->unix_ns).text);
}

void findings_build(struct findings *findings, const struct study *study)
{
    *findings = (struct findings){0};
    findings_add_setup(findings, study->runs.at);
    if (study->runs.count > 1)
        FINDING(findings, "setup", NONE, "Launches",
                "%" PRId64 ", pooled; intervals include the variation between them",
                study->runs.count);
    LIST_EACH (series, study->results.series)
        findings_add_verdicts(findings, study, series->index);
    findings_add_warnings(findings, study);
}

void findings_print_table(FILE *out, enum table_format format, const struct findings *findings)
{
    static const struct field columns[] = {
        FIELD(finding, TEXT, kind),
        FIELD(finding, OPTIONAL, series),
        FIELD(finding, TEXT, topic),
        FIELD(finding, TEXT, text),
        {0},
    };
    table_print(out, format, TABLE_OF(columns, findings->rows));
}

void findings_release(struct findings *findings)
{
    free(findings->rows.at);
    text_release(&findings->pool);
}
