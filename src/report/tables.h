/* The tables about some launches (doc/tables.md). */
#ifndef NBC_REPORT_TABLES_H
#define NBC_REPORT_TABLES_H

#include "report/run_set.h"
#include "report/table.h"

/* In the order of tables_print's `which`. */
#define TABLES_NAMES \
    "cells|ranks|samples|placement|nodes|probes|rank-cells|gaps|phases|clock|series|facts|" \
    "findings|thresholds|formats|runs|sites|gains|launches"
enum {
    TABLES_CELLS = 0,
    TABLES_RANKS,
    TABLES_FINDINGS = 12,
    TABLES_THRESHOLDS,
    TABLES_FORMATS,
    TABLES_RUNS,
    TABLES_SITES,
    TABLES_GAINS,
    TABLES_LAUNCHES
};

/* Those up to TABLES_THRESHOLDS. */
void tables_print(FILE *out, enum table_format format, int64_t which, const struct run_set *set);

/* Says of each name what kind of file it is, from its first line alone. */
void tables_print_formats(FILE *out, enum table_format format, const struct words *names);

#endif
