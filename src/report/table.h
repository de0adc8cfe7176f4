/* Prints rows as aligned text, CSV or JSON, from one table of columns. */
#ifndef NBC_REPORT_TABLE_H
#define NBC_REPORT_TABLE_H

#include "base/field.h"
#include "base/text.h"

#include <stdio.h>

enum table_format { TABLE_TEXT, TABLE_CSV, TABLE_JSON };

struct table {
    const struct field *columns;
    const void *rows;
    int64_t count;
    size_t row_size;
};

/* A table over a LIST. */
#define TABLE_OF(columns, list) \
    ((struct table){columns, (list).at, (list).count, sizeof *(list).at})

/* What is unknown reads NA, or null in JSON. JSON is one array of objects. */
void table_print(FILE *out, enum table_format format, struct table table);

#endif
