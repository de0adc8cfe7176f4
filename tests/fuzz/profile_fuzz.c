/* Whatever the profile reader accepts must print. */
#include "fuzz/input.h"
#include "report/profile_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile_report report;
    struct error error;
    if (profile_report_read(input_path(data, size), &report, &error)) {
        FILE *out = fopen("/dev/null", "w");
        profile_report_print_summary(out, &report);
        profile_report_print_table(out, (enum table_format)(size % 3), &report);
        fclose(out);
    }
    profile_report_release(&report);
    return 0;
}
