/* Whatever the advice reader accepts must print. Its launches are looked for among the samples. */
#include "fuzz/input.h"
#include "report/advice/advice_sentences.h"
#include "report/advice/advice_tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A launch's file is found from the advice file's folder. */
    if (access("input", F_OK) != 0 && symlink(input_path(data, size), "input") != 0)
        abort();
    input_path(data, size);
    struct advice_input input;
    struct error error;
    if (advice_input_read("input", &input, &error)) {
        struct advice advice;
        FILE *out = fopen("/dev/null", "w");
        advice_judge(&input, &advice);
        struct advice_report report = advice_sentences_of(&advice);
        advice_tables_print_summary(out, &report);
        advice_tables_print_cells(out, (enum table_format)(size % 3), &report);
        advice_tables_print_gains(out, (enum table_format)(size % 3), &report);
        advice_tables_print_launches(out, (enum table_format)(size % 3), &report);
        findings_release(&report.findings);
        advice_release(&advice);
        fclose(out);
    }
    advice_input_release(&input);
    return 0;
}
