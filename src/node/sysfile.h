/* Numbers from the text files under /proc and /sys. Whatever cannot be read is NONE.
 * `root` stands before every path: "" on a real node, a folder of stand-ins in a test. */
#ifndef NBC_NODE_SYSFILE_H
#define NBC_NODE_SYSFILE_H

#include "base/error.h"
#include "base/field.h"

#include <stdio.h>

FILE *sysfile_open(const char *root, const char *path);

/* The number after `key` on the first line that starts with it; "" takes the first line. */
int64_t sysfile_number(const char *root, const char *key, const char *path_format, ...)
    PRINTF_LIKE(3);

/* The sum over the files that match `pattern` and not `except`. */
int64_t sysfile_sum(const char *root, const char *pattern, const char *except);

/* Arithmetic in which NONE stays NONE, or for a sum, counts as nothing. */
int64_t sysfile_times(int64_t value, int64_t factor);
int64_t sysfile_plus(int64_t a, int64_t b);

#endif
