/* The tables of a study (doc/tables.md). */
#ifndef NBC_REPORT_TABLES_H
#define NBC_REPORT_TABLES_H

#include "report/study.h"
#include "report/table.h"

/* In the order of tables_print's `which`. */
#define TABLES_NAMES \
    "cells|ranks|samples|placement|nodes|probes|rank-cells|gaps|phases|clock|series|facts|" \
    "findings"

enum { TABLES_CELLS = 0, TABLES_FINDINGS = 12 };

void tables_print(FILE *out, enum table_format format, int64_t which, const struct study *study);

#endif
