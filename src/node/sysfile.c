#include "node/sysfile.h"

#include "base/text.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

FILE *sysfile_open(const char *root, const char *path)
{
    char whole[PATH_MAX];
    return snprintf(whole, sizeof whole, "%s%s", root, path) < (int)sizeof whole
               ? fopen(whole, "re")
               : NULL;
}

int64_t sysfile_number(const char *root, const char *key, const char *path_format, ...)
{
    char path[PATH_MAX], line[256], *end;
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    FILE *file = sysfile_open(root, path);
    if (!file)
        return NONE;
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = text_starts(line, key);
    fclose(file);
    if (!found)
        return NONE;
    int64_t value = strtoll(line + strlen(key), &end, 10);
    /* An unlimited cgroup shows a number near 2^63. */
    return end != line + strlen(key) && value >= 0 && value < INT64_C(1) << 60 ? value : NONE;
}

int64_t sysfile_sum(const char *root, const char *pattern, const char *except)
{
    char whole[PATH_MAX];
    snprintf(whole, sizeof whole, "%s%s", root, pattern);
    glob_t found = {0};
    int64_t sum = NONE;
    if (glob(whole, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (fnmatch(except, found.gl_pathv[i], 0) != 0)
                sum = sysfile_plus(sum, sysfile_number("", "", "%s", found.gl_pathv[i]));
    globfree(&found);
    return sum;
}

int64_t sysfile_times(int64_t value, int64_t factor)
{
    return value == NONE ? NONE : value * factor;
}

int64_t sysfile_plus(int64_t a, int64_t b)
{
    return a == NONE ? b : b == NONE ? a : a + b;
}
