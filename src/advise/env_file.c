#include "advise/env_file.h"

#include "data/output_file.h"

#include <string.h>

bool env_file_write(const char *name, const struct variant *variant, struct error *error)
{
    struct pool pool = {0};
    struct output_file file;
    const char *const *variables = variant ? variant->assignments : (const char *const[]){NULL};
    bool ok = output_file_create(&file, text_format(&pool, "%s_advice.env", name), error);
    for (const char *const *variable = variables; ok && *variable; variable++) {
        int length = (int)strcspn(*variable, "=") + 1;
        fprintf(file.file, "export %.*s%s\n", length, *variable,
                text_shell_word(&pool, *variable + length));
    }
    ok = ok && output_file_publish(&file, error);
    if (ok && *variables)
        fprintf(stderr, "\nThe variables are in %s.\n", file.path);
    ok = output_file_close(&file, ok, error);
    text_release(&pool);
    return ok;
}
