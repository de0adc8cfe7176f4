#include "data/record.h"

#include <math.h>
#include <string.h>

static void write_text(FILE *file, const char *text)
{
    if (*text && !strpbrk(text, " \"\\")) {
        fputs(text, file);
        return;
    }
    fputc('"', file);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fputc('\\', file);
        fputc(*text, file);
    }
    fputc('"', file);
}

/* Faster than fprintf. A profile is written while the user's program needs the cores. */
static void write_count(FILE *file, int64_t count)
{
    char digits[20], *end = digits;
    do
        *end++ = (char)('0' + count % 10);
    while (count /= 10);
    while (end > digits)
        putc_unlocked(*--end, file);
}

static void write_field(FILE *file, const struct field *field, const void *record)
{
    if (field->type == FIELD_TEXT)
        write_text(file, FIELD_VALUE(const char *, field, record));
    else if (field->type == FIELD_ORDER)
        for (int i = 0; i < 4; i++)
            fputc('1' + (&FIELD_VALUE(unsigned char, field, record))[i], file);
    else if (field->type == FIELD_REAL && isfinite(FIELD_VALUE(double, field, record)))
        fprintf(file, "%.7g", FIELD_VALUE(double, field, record));
    else if (field->type != FIELD_REAL && FIELD_VALUE(int64_t, field, record) >= 0)
        write_count(file, FIELD_VALUE(int64_t, field, record));
    else
        fputs("NA", file);
}

/* With no record, writes a comment that names the fields. */
static void write_line(FILE *file, const struct record_type *type, const void *record)
{
    fprintf(file, "%s%s", record ? "" : "# ", type->keyword);
    for (const struct field *field = type->fields; field->name; field++) {
        putc_unlocked(' ', file);
        if (record)
            write_field(file, field, record);
        else
            fputs(field->name, file);
    }
    fputc('\n', file);
}

void record_write(const struct record_format *format, FILE *file, const void *document,
                  struct record_cursor *cursor)
{
    if (!cursor->started)
        fprintf(file, "bench_nbc %s %d\n", format->name, format->version);
    cursor->started = true;
    int64_t *written = cursor->written;
    for (const struct record_type *type = format->types; type->keyword; type++, written++) {
        const struct list *list = record_list(type, document);
        if (*written == 0 && list->count > 0)
            write_line(file, type, NULL);
        for (; *written < list->count; ++*written)
            write_line(file, type, (const char *)list->at + (size_t)*written * type->size);
    }
}

struct record_cursor record_cursor_at_end(const struct record_format *format, const void *document)
{
    struct record_cursor cursor = {.started = true};
    for (int i = 0; format->types[i].keyword; i++)
        cursor.written[i] = record_list(&format->types[i], document)->count;
    return cursor;
}
