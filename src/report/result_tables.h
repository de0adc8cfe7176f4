/* The tables of what the analysis has worked out, each under its own name. */
#ifndef NBC_REPORT_RESULT_TABLES_H
#define NBC_REPORT_RESULT_TABLES_H

#include "report/run_set.h"
#include "report/table.h"

void result_tables_cells(FILE *out, enum table_format format, const struct run_set *set);
void result_tables_probes(FILE *out, enum table_format format, const struct run_set *set);
void result_tables_ranks(FILE *out, enum table_format format, const struct run_set *set);
void result_tables_rank_cells(FILE *out, enum table_format format, const struct run_set *set);
void result_tables_nodes(FILE *out, enum table_format format, const struct run_set *set);

#endif
