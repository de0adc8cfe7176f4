#include "data/window_file.h"

#include "data/output_file.h"

#include <inttypes.h>
#include <stdlib.h>

/* Every line has this length, so that a rank finds its own at once. */
enum { LINE_BYTES = 42 };

bool window_file_write(const char *path, const struct profile *profile, struct error *error)
{
    struct output_file file;
    bool ok = output_file_create(&file, path, error);
    LIST_EACH (window, profile->windows)
        if (ok && fseeko(file.file, LINE_BYTES * window->rank, SEEK_SET) == 0)
            fprintf(file.file, "%20" PRId64 " %20" PRId64 "\n", window->from, window->to);
    return output_file_close(&file, ok && output_file_replace(&file, error), error);
}

struct window_calls window_file_read(const char *path, int64_t rank)
{
    struct window_calls window = {rank, NONE, NONE};
    char line[LINE_BYTES + 1] = "", *end;
    FILE *file = fopen(path, "re");
    if (file && fseeko(file, LINE_BYTES * rank, SEEK_SET) == 0 && fgets(line, sizeof line, file) &&
        *line) {
        window.from = strtoll(line, &end, 10);
        window.to = strtoll(end, NULL, 10);
    }
    if (file)
        fclose(file);
    return window;
}
