/* Whatever the advice reader accepts must print. Its launches are looked for among the samples. */
#include "fuzz/input.h"
#include "report/program_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A launch's file is found from the advice file's folder. */
    if (access("input", F_OK) != 0 && symlink(input_path(data, size), "input") != 0)
        abort();
    input_path(data, size);
    struct program_report report;
    struct error error;
    if (program_report_read("input", &report, &error)) {
        FILE *out = fopen("/dev/null", "w");
        program_report_print_summary(out, &report);
        advice_report_print_table(out, (enum table_format)(size % 3), &report.cells);
        program_report_print_table(out, (enum table_format)(size % 3), &report);
        fclose(out);
    }
    program_report_release(&report);
    return 0;
}
