/* bench_nbc_report: summaries, tables and comparisons from stored files. */
#include "cmd/program.h"
#include "report/advice_report.h"
#include "report/compare_report.h"
#include "report/summary.h"
#include "report/tables.h"

#include <stdlib.h>

struct request {
    int64_t format, table;
    bool compare, fail_on_regression;
    bool regressed;
};

#define AT(type, member) OPTION_##type, .offset = offsetof(struct request, member)

static const struct option_row options[] = {
    {"format", 0, "text|csv|json", "text alone gives the summary; the others, the cells table",
     AT(CHOICE, format)},
    {"table", 0, TABLES_NAMES, "print this table", AT(CHOICE, table)},
    {"compare", 0, NULL, "list what changed from OLD to NEW", AT(FLAG, compare)},
    {"fail-on-regression", 0, NULL, "with --compare: exit 3 if a cell got worse",
     AT(FLAG, fail_on_regression)},
    {0},
};

static const struct program program = {
    .name = "bench_nbc_report",
    .usage =
        "Usage: bench_nbc_report [OPTIONS] RAW...\n"
        "       bench_nbc_report [OPTIONS] --compare OLD NEW\n"
        "       bench_nbc_report [OPTIONS] NAME_advice.dat\n"
        "Reports on the files of bench_nbc and bench_nbc_advise. Several launches are pooled.\n"
        "RAW, OLD and NEW are each a raw file, a folder of them, or several with commas "
        "between.\n\n",
    .options = options,
};

static bool wants_summary(const struct request *request)
{
    return request->format == TABLE_TEXT && request->table == NONE;
}

static bool report_launches(const struct request *request, const struct words *names,
                            struct error *error)
{
    struct run_set set = {0};
    bool ok = true;
    LIST_EACH (name, names->list)
        ok = ok && run_set_add(&set, *name, error);
    ok = ok && run_set_finish(&set, error);
    if (ok && wants_summary(request))
        summary_print(stdout, &set, true);
    else if (ok)
        tables_print(stdout, (enum table_format)request->format,
                     request->table == NONE ? TABLES_CELLS : request->table, &set);
    /* A table has no room for warnings, and this one changes its figures. */
    if (ok && !wants_summary(request) && request->table != TABLES_FINDINGS)
        LIST_EACH (reason, set.left_out)
            fprintf(stderr, "Warning: a file was left out: %s\n", *reason);
    run_set_release(&set);
    return ok;
}

static bool print_comparison(struct request *request, const struct run_set *before,
                             const struct run_set *after, struct error *error)
{
    struct comparison comparison;
    struct findings findings;
    compare_results(&before->results, &after->results,
                    before->runs.at->ranks.count == after->runs.at->ranks.count, &comparison);
    compare_report_findings(&findings, before, after, &comparison);
    if (wants_summary(request))
        compare_report_print_summary(stdout, &findings, &comparison);
    else if (request->table == TABLES_FINDINGS)
        findings_print_table(stdout, (enum table_format)request->format, &findings);
    else
        compare_report_print_table(stdout, (enum table_format)request->format, &comparison);
    request->regressed = compare_regressions(&comparison) > 0;
    bool compared = comparison.counts[CHANGE_UNKNOWN] < comparison.pairs.count;
    findings_release(&findings);
    free(comparison.pairs.at);
    /* A gate that compared nothing must not pass. */
    return compared || !request->fail_on_regression ||
           error_set(error, "no cell could be compared. Measure the new run with --replay OLD, on "
                            "the same number of ranks and a quiet node.");
}

static bool report_comparison(struct request *request, const struct words *names,
                              struct error *error)
{
    if (names->list.count != 2)
        return error_usage(error, "--compare takes OLD and NEW. For several launches on a side, "
                                  "give a folder, or join the files with commas.");
    struct run_set before = {0}, after = {0};
    bool ok = run_set_add(&before, names->list.at[0], error) && run_set_finish(&before, error) &&
              run_set_add(&after, names->list.at[1], error) && run_set_finish(&after, error) &&
              print_comparison(request, &before, &after, error);
    run_set_release(&before);
    run_set_release(&after);
    return ok;
}

static bool report_advice(const struct request *request, const char *path, struct error *error)
{
    struct advice_report report;
    bool ok = advice_report_read(path, &report, error);
    if (ok && wants_summary(request))
        advice_report_print_summary(stdout, &report);
    else if (ok && request->table == TABLES_FINDINGS)
        findings_print_table(stdout, (enum table_format)request->format, &report.findings);
    else if (ok)
        advice_report_print_table(stdout, (enum table_format)request->format, &report);
    advice_report_release(&report);
    return ok;
}

static bool report(struct request *request, const struct words *names, struct error *error)
{
    if (names->list.count == 0)
        return error_usage(error,
                           "no file was named. Give one, as in bench_nbc_report out_raw.dat.");
    if (request->fail_on_regression && !request->compare)
        return error_usage(error, "--fail-on-regression needs --compare OLD NEW.");
    if (request->table == TABLES_FORMATS) {
        tables_print_formats(stdout, (enum table_format)request->format, names);
        return true;
    }
    bool advice = !request->compare && names->list.count == 1 &&
                  record_is(&advice_file_format, names->list.at[0]);
    if (!advice && !request->compare)
        return report_launches(request, names, error);
    if (request->table > TABLES_CELLS && request->table != TABLES_FINDINGS)
        return error_usage(error, "a comparison or an advice file has only the tables cells and "
                                  "findings. Ask for one of them.");
    return advice ? report_advice(request, names->list.at[0], error)
                  : report_comparison(request, names, error);
}

int main(int argc, char **argv)
{
    (void)argc;
    struct request request = {.table = NONE};
    struct error error;
    struct arguments arguments;
    bool ok = options_parse((struct option_set){options, &request}, (struct option_set){0}, argv,
                            &arguments, &error);
    options_end_at_operands(&arguments);
    ok = ok &&
         (program_informs(&program, &arguments) || report(&request, &arguments.operands, &error));
    options_release(&arguments);
    int status = program_end(&program, ok, &error);
    return status == STATUS_DONE && request.fail_on_regression && request.regressed
               ? STATUS_REGRESSION
               : status;
}
