/* The tables about some launches (doc/tables.md). */
#ifndef NBC_REPORT_RUN_TABLE_BY_NAME_H
#define NBC_REPORT_RUN_TABLE_BY_NAME_H

#include "report/run/pooled_launches.h"
#include "report/table_printer.h"

/* In the order of table_by_name_print's `which`. */
#define TABLE_NAMES \
    "cells|ranks|samples|placement|nodes|probes|rank-cells|gaps|phases|clock|series|facts|" \
    "findings|thresholds|formats|runs|sites|gains|launches"
enum {
    TABLE_CELLS = 0,
    TABLE_RANKS,
    TABLE_FINDINGS = 12,
    TABLE_THRESHOLDS,
    TABLE_FORMATS,
    TABLE_RUNS,
    TABLE_SITES,
    TABLE_GAINS,
    TABLE_LAUNCHES
};

/* Those up to TABLE_THRESHOLDS. */
void table_by_name_print(FILE *out, enum table_format format, int64_t which,
                         const struct pooled_launches *set);

/* Says of each name what kind of file it is, from its first line alone. */
void table_by_name_print_formats(FILE *out, enum table_format format, const struct words *names);

#endif
