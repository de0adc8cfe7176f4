#include "advise/env_file.h"

#include "data/output_file.h"

#include <stdlib.h>
#include <string.h>

static void write_variables(struct output_file *file, const char *const *variables,
                            struct words *written)
{
    for (; *variables; variables++) {
        int length = (int)strcspn(*variables, "=") + 1;
        bool taken = false;
        LIST_EACH (earlier, written->list)
            taken |= strncmp(*earlier, *variables, (size_t)length) == 0;
        if (!taken)
            fprintf(file->file, "export %.*s%s\n", length, *variables,
                    text_shell_word(&file->pool, *variables + length));
        *LIST_ADD(written->list) = *variables;
    }
}

bool env_file_write(const char *name, const struct variants *variants,
                    double gains[ADVICE_VARIANTS_MAX], struct error *error)
{
    struct pool pool = {0};
    struct words written = {0};
    struct output_file file;
    bool ok = output_file_create(&file, text_format(&pool, "%s_advice.env", name), error);
    for (int64_t best = 0; ok; gains[best] = 0) {
        for (int64_t i = 0; i < variants->options.count; i++)
            best = gains[i] > gains[best] ? i : best;
        if (gains[best] <= 0)
            break;
        write_variables(&file, variants->options.at[best].variables, &written);
    }
    ok = ok && output_file_publish(&file, error);
    if (ok && written.list.count)
        fprintf(stderr, "\nThe variables are in %s.\n", file.path);
    struct error later;
    ok &= output_file_close(&file, ok ? error : &later);
    free(written.list.at);
    text_release(&pool);
    return ok;
}

bool env_file_write_winners(const char *name, const struct variants *variants,
                            const struct advice *advice, struct error *error)
{
    double gains[ADVICE_VARIANTS_MAX] = {0};
    LIST_EACH (row, advice->rows)
        if (row->chosen && row->decision == DECISION_CHANGE)
            gains[row->variant->index] += row->gain_percent.value;
    return env_file_write(name, variants, gains, error);
}
