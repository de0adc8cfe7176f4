/* Whatever the profile reader accepts must print. */
#include "fuzz/input.h"
#include "report/profile/profile_tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile_report report;
    struct error error;
    const char *path = input_path(data, size);
    if (profile_report_read(&path, 1, &report, &error)) {
        FILE *out = fopen("/dev/null", "w");
        profile_report_print_summary(out, &report);
        profile_tables_print_sites(out, (enum table_format)(size % 3), &report);
        profile_tables_print_ranks(out, (enum table_format)(size % 3), &report);
        fclose(out);
    }
    profile_report_release(&report);
    return 0;
}
