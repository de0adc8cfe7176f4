#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define FORMAT_MESSAGE(error, format) \
    do { \
        va_list arguments; \
        va_start(arguments, format); \
        vsnprintf((error)->message, sizeof(error)->message, format, arguments); \
        va_end(arguments); \
    } while (0)

bool error_set(struct error *error, const char *format, ...)
{
    error->usage = false;
    FORMAT_MESSAGE(error, format);
    return false;
}

bool error_usage(struct error *error, const char *format, ...)
{
    error->usage = true;
    FORMAT_MESSAGE(error, format);
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    FORMAT_MESSAGE(error, format);
    size_t used = strlen(error->message), room = sizeof error->message - used;
    snprintf(error->message + used, room, "%.*s", (int)room - 1, cause.message);
    return false;
}
