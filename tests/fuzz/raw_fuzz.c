/* Whatever the raw reader accepts, every report must be able to print. */
#include "fuzz/input.h"
#include "report/compare_report.h"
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
        struct comparison comparison;
        compare_results(&set.results, &set.results, true, &comparison);
        compare_report_print_table(out, TABLE_CSV, &comparison);
        free(comparison.pairs.at);
        fclose(out);
    }
    run_set_release(&set);
    return 0;
}
