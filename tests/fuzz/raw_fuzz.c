/* Whatever the raw reader accepts, every report must be able to print. */
#include "fuzz/input.h"
#include "report/changes.h"
#include "report/summary.h"
#include "report/tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct study study = {0};
    struct error error;
    if (study_add(&study, input_path(data, size), &error) && study_finish(&study, &error)) {
        FILE *out = fopen("/dev/null", "w");
        summary_print(out, &study, true);
        for (int64_t table = 0; table <= TABLES_FINDINGS; table++)
            tables_print(out, (enum table_format)(size % 3), table, &study);
        struct comparison comparison;
        compare_results(&study.results, &study.results, true, &comparison);
        changes_print_table(out, TABLE_CSV, &comparison);
        free(comparison.pairs.at);
        fclose(out);
    }
    study_release(&study);
    return 0;
}
