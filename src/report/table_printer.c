#include "report/table_printer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct number {
    char text[40];
};

/* The value as text, or NULL when it is unknown. */
static const char *value_of(struct table table, int64_t row, const struct field *column,
                            struct number *number)
{
    const char *record = (const char *)table.rows + (size_t)row * table.row_size;
    if (column->type == FIELD_TEXT)
        return FIELD_VALUE(const char *, column, record);
    if (column->type == FIELD_REAL) {
        double value = FIELD_VALUE(double, column, record);
        /* Large values keep their thousandths, since times are set against each other. */
        snprintf(number->text, sizeof number->text,
                 fabs(value) >= 1e3 && fabs(value) < 1e15 && value != round(value) ? "%.3f"
                 : value == round(value)                                           ? "%.15g"
                                                                                   : "%.6g",
                 value);
        return isfinite(value) ? number->text : NULL;
    }
    int64_t value = FIELD_VALUE(int64_t, column, record);
    snprintf(number->text, sizeof number->text, "%" PRId64, value);
    return value == NONE ? NULL : number->text;
}

static void print_csv_text(FILE *out, const char *text)
{
    /* A spreadsheet would run a text that starts like a formula. An apostrophe stops it. */
    bool guarded = *text && strchr("=+-@'", *text);
    if (!guarded && !strpbrk(text, ",\"")) {
        fputs(text, out);
        return;
    }
    fputs(guarded ? "\"'" : "\"", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputc('"', out);
}

static void print_csv(FILE *out, struct table table)
{
    struct number number;
    for (int64_t row = -1; row < table.count; row++) {
        for (const struct field *column = table.columns; column->name; column++) {
            const char *value = row < 0 ? column->name : value_of(table, row, column, &number);
            if (value && column->type == FIELD_TEXT)
                print_csv_text(out, value);
            else
                fputs(value ? value : "NA", out);
            fputc(column[1].name ? ',' : '\n', out);
        }
    }
}

static void print_json_text(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            fprintf(out, "\\u%04x", (unsigned)*text);
        else
            fputc(*text, out);
    }
    fputc('"', out);
}

static void print_json(FILE *out, struct table table)
{
    struct number number;
    fputc('[', out);
    for (int64_t row = 0; row < table.count; row++) {
        fputs(row ? ",\n{" : "\n{", out);
        for (const struct field *column = table.columns; column->name; column++) {
            const char *value = value_of(table, row, column, &number);
            fprintf(out, "\"%s\": ", column->name);
            if (value && column->type == FIELD_TEXT)
                print_json_text(out, value);
            else
                fputs(value ? value : "null", out);
            fputs(column[1].name ? ", " : "}", out);
        }
    }
    fputs("\n]\n", out);
}

static const char *text_of(struct table table, int64_t row, int column, struct number *number)
{
    const char *value =
        row < 0 ? table.columns[column].name : value_of(table, row, &table.columns[column], number);
    return value ? value : "NA";
}

static void print_text(FILE *out, struct table table)
{
    int count = 0;
    while (table.columns[count].name)
        count++;
    struct number number;
    int *widths = NEW(int, count);
    for (int64_t row = -1; row < table.count; row++)
        for (int i = 0; i < count; i++)
            widths[i] = MAX(widths[i], (int)strlen(text_of(table, row, i, &number)));
    for (int64_t row = -1; row < table.count; row++) {
        for (int i = 0; i < count; i++) {
            bool last = i + 1 == count;
            int width = table.columns[i].type != FIELD_TEXT ? widths[i] : last ? 0 : -widths[i];
            fprintf(out, "%*s%s", width, text_of(table, row, i, &number), last ? "\n" : "  ");
        }
    }
    free(widths);
}

void table_print(FILE *out, enum table_format format, struct table table)
{
    (format == TABLE_CSV ? print_csv : format == TABLE_JSON ? print_json : print_text)(out, table);
}

void table_add(struct table_values *values, const union table_value *row, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *LIST_ADD(values->list) = row[i];
}

void table_print_values(FILE *out, enum table_format format, const char *columns,
                        struct table_values *values)
{
    struct field *fields = NEW(struct field, strlen(columns));
    size_t count = 0;
    for (char *rest = text_format(&values->pool, "%s", columns); rest || count == 0; count++) {
        const char *name = strsep(&rest, ":"), *type = strsep(&rest, " ");
        fields[count] = (struct field){.name = name,
                                       .type = text_equal(type, "text")   ? FIELD_TEXT
                                               : text_equal(type, "real") ? FIELD_REAL
                                                                          : FIELD_OPTIONAL,
                                       .offset = count * sizeof(union table_value)};
    }
    table_print(out, format,
                (struct table){fields, values->list.at, values->list.count / (int64_t)count,
                               count * sizeof(union table_value)});
    free(fields);
    free(values->list.at);
    text_release(&values->pool);
}
