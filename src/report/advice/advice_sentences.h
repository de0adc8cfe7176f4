/* Puts the advice into words. */
#ifndef NBC_REPORT_ADVICE_ADVICE_SENTENCES_H
#define NBC_REPORT_ADVICE_ADVICE_SENTENCES_H

#include "report/advice/advice_report.h"

/* Release its findings with findings_release. */
struct advice_report advice_sentences_of(const struct advice *advice);

#endif
