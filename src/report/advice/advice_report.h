/* The advice, with its sentences. */
#ifndef NBC_REPORT_ADVICE_ADVICE_REPORT_H
#define NBC_REPORT_ADVICE_ADVICE_REPORT_H

#include "analysis/advice/advice.h"
#include "report/findings.h"

struct advice_report {
    const struct advice *advice;
    struct findings findings;
};

#endif
