/* What went wrong in the adviser's launches, and what there was no time for. */
#ifndef NBC_REPORT_ADVICE_LAUNCH_SENTENCES_H
#define NBC_REPORT_ADVICE_LAUNCH_SENTENCES_H

#include "report/advice/advice_report.h"

void launch_sentences_add(struct advice_report *report);

#endif
