/* Whatever the raw reader accepts, every report must be able to print. */
#include "fuzz/input.h"
#include "report/compare/comparison_report.h"
#include "report/run/summary.h"
#include "report/run/table_by_name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pooled_launches set = {0};
    struct error error;
    if (pooled_launches_add(&set, input_path(data, size), &error) &&
        pooled_launches_finish(&set, &error)) {
        FILE *out = fopen("/dev/null", "w");
        summary_print(out, &set);
        for (int64_t table = 0; table <= TABLE_THRESHOLDS; table++)
            table_by_name_print(out, (enum table_format)(size % 3), table, &set);
        const char *path = input_path(data, size), *paths[] = {path, path};
        struct comparison_report report = {0};
        enum along along = (enum along)(size % 3);
        if (comparison_input_read(&report.runs, &(struct words){{paths, 2, 2}}, POOLING_ALWAYS,
                                  along, NULL, &error)) {
            comparison_report_build(&report, along, 10);
            comparison_report_print_summary(out, &report);
            ranking_tables_print_table(out, TABLE_CSV, &report.runs, &report.ranking);
            change_report_print_table(out, TABLE_CSV, &report.comparison);
        }
        comparison_report_release(&report);
        fclose(out);
    }
    pooled_launches_release(&set);
    return 0;
}
