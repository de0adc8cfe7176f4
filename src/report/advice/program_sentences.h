/* The advice for a program, in words. The first sentence is the answer. */
#ifndef NBC_REPORT_ADVICE_PROGRAM_SENTENCES_H
#define NBC_REPORT_ADVICE_PROGRAM_SENTENCES_H

#include "report/advice/advice_report.h"

void program_sentences_add(struct advice_report *report);

#endif
