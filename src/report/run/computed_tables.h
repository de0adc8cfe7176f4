/* The tables of what the analysis has worked out, each under its own name. */
#ifndef NBC_REPORT_RUN_COMPUTED_TABLES_H
#define NBC_REPORT_RUN_COMPUTED_TABLES_H

#include "report/run/pooled_launches.h"
#include "report/table_printer.h"

void computed_tables_cells(FILE *out, enum table_format format, const struct pooled_launches *set);
void computed_tables_probes(FILE *out, enum table_format format, const struct pooled_launches *set);
void computed_tables_ranks(FILE *out, enum table_format format, const struct pooled_launches *set);
void computed_tables_rank_cells(FILE *out, enum table_format format,
                                const struct pooled_launches *set);
void computed_tables_nodes(FILE *out, enum table_format format, const struct pooled_launches *set);

#endif
