/* The advice for the benchmark's cells, in words. */
#ifndef NBC_REPORT_ADVICE_CELL_SENTENCES_H
#define NBC_REPORT_ADVICE_CELL_SENTENCES_H

#include "report/advice/advice_report.h"

void cell_sentences_add(struct advice_report *report);

#endif
