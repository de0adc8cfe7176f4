/* The tables about some launches (doc/tables.md). */
#ifndef NBC_REPORT_TABLES_H
#define NBC_REPORT_TABLES_H

#include "report/run_set.h"
#include "report/table.h"

/* In the order of tables_print's `which`. */
#define TABLES_NAMES \
    "cells|ranks|samples|placement|nodes|probes|rank-cells|gaps|phases|clock|series|facts|" \
    "findings|thresholds"
enum { TABLES_CELLS = 0, TABLES_FINDINGS = 12, TABLES_THRESHOLDS };

void tables_print(FILE *out, enum table_format format, int64_t which, const struct run_set *set);

#endif
