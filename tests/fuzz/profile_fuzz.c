/* Whatever the profile reader accepts must print. */
#include "fuzz/input.h"
#include "report/profile/profile_summary.h"
#include "report/profile/profile_tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile_results results;
    struct error error;
    const char *path = input_path(data, size);
    if (profile_results_read(&path, 1, &results, &error)) {
        struct profile_report report = profile_summary_of(&results);
        FILE *out = fopen("/dev/null", "w");
        profile_summary_print(out, &report);
        profile_tables_print_sites(out, (enum table_format)(size % 3), &report);
        profile_tables_print_ranks(out, (enum table_format)(size % 3), &report);
        findings_release(&report.findings);
        fclose(out);
    }
    profile_results_release(&results);
    return 0;
}
