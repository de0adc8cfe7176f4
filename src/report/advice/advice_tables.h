/* Prints the advice: as a summary, and as tables. */
#ifndef NBC_REPORT_ADVICE_ADVICE_TABLES_H
#define NBC_REPORT_ADVICE_ADVICE_TABLES_H

#include "report/advice/advice_report.h"

void advice_tables_print_summary(FILE *out, const struct advice_report *report);

/* The ranking in each cell. */
void advice_tables_print_cells(FILE *out, enum table_format format,
                               const struct advice_report *report);

/* What each variant saved a program, or is predicted to. */
void advice_tables_print_gains(FILE *out, enum table_format format,
                               const struct advice_report *report);

void advice_tables_print_launches(FILE *out, enum table_format format,
                                  const struct advice_report *report);

#endif
