/* How the test layers read their settings, and refuse wrong ones. */
#ifndef NBC_TESTS_LAYERS_ENVIRONMENT_H
#define NBC_TESTS_LAYERS_ENVIRONMENT_H

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Ends the process. A test that went on with another model would prove nothing. */
__attribute__((format(printf, 1, 2), noreturn)) static inline void layer_fail(const char *format,
                                                                              ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "test layer: %s (see tests/layers/README.md)\n", message);
    _exit(1);
}

static inline double environment_number(const char *name, double fallback, double low, double high)
{
    const char *text = getenv(name);
    if (!text)
        return fallback;
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= low && value <= high))
        layer_fail("%s='%s' is not a number from %.10g to %.10g", name, text, low, high);
    return value;
}

static inline int environment_integer(const char *name, int fallback, int low)
{
    double value = environment_number(name, fallback, low, INT_MAX);
    if (value != (int)value)
        layer_fail("%s=%g is not a whole number", name, value);
    return (int)value;
}

/* The index of the value in `choices`, which ends with NULL. 0 when the variable is not set. */
static inline int environment_choice(const char *name, const char *const *choices)
{
    const char *text = getenv(name);
    for (int i = 0; choices[i]; i++)
        if (!text || strcmp(text, choices[i]) == 0)
            return i;
    layer_fail("%s='%s' is unknown", name, text);
}

/* Fails on a variable that starts with `prefix` but is not in `names`, which ends with NULL. */
static inline void environment_refuse_others(const char *prefix, const char *const *names)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, prefix, strlen(prefix)) != 0)
            continue;
        size_t length = strcspn(*entry, "=");
        const char *const *name = names;
        while (*name && (strlen(*name) != length || strncmp(*name, *entry, length) != 0))
            name++;
        if (!*name)
            layer_fail("%.*s is not a setting", (int)length, *entry);
    }
}

#endif
