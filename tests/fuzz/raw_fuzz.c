/* Whatever the raw reader accepts, every report must be able to print. */
#include "fuzz/input.h"
#include "report/runs_report.h"
#include "report/summary.h"
#include "report/tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct run_set set = {0};
    struct error error;
    if (run_set_add(&set, input_path(data, size), &error) && run_set_finish(&set, &error)) {
        FILE *out = fopen("/dev/null", "w");
        summary_print(out, &set, true);
        for (int64_t table = 0; table <= TABLES_THRESHOLDS; table++)
            tables_print(out, (enum table_format)(size % 3), table, &set);
        const char *path = input_path(data, size), *paths[] = {path, path};
        struct runs_report report = {0};
        enum along along = (enum along)(size % 3);
        if (labelled_runs_read(&report.runs, &(struct words){{paths, 2, 2}}, POOLING_ALWAYS, along,
                               NULL, &error)) {
            runs_report_build(&report, along, 10);
            runs_report_print_summary(out, &report);
            ranking_report_print_table(out, TABLE_CSV, &report.runs, &report.ranking);
            compare_report_print_table(out, TABLE_CSV, &report.comparison);
        }
        runs_report_release(&report);
        fclose(out);
    }
    run_set_release(&set);
    return 0;
}
