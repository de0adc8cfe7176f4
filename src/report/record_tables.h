/* The tables that list a raw file's records much as they are. */
#ifndef NBC_REPORT_RECORD_TABLES_H
#define NBC_REPORT_RECORD_TABLES_H

#include "report/run_set.h"
#include "report/table.h"

/* Adds one run's rows to the table of that name, and returns its columns. */
typedef const char *record_table(struct table_values *rows, const struct run_set *set,
                                 const struct run *run);

record_table record_tables_samples, record_tables_placement, record_tables_gaps,
    record_tables_phases, record_tables_clock, record_tables_facts;

#endif
