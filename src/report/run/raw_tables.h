/* The tables that list a raw file's records much as they are. */
#ifndef NBC_REPORT_RUN_RAW_TABLES_H
#define NBC_REPORT_RUN_RAW_TABLES_H

#include "report/run/pooled_launches.h"
#include "report/table_printer.h"

/* Adds one run's rows to the table of that name, and returns its columns. */
typedef const char *raw_table(struct table_values *rows, const struct pooled_launches *set,
                              const struct run *run);

raw_table raw_tables_samples, raw_tables_placement, raw_tables_gaps, raw_tables_phases,
    raw_tables_clock, raw_tables_facts;

#endif
