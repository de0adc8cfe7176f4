/* Reads an advice file with its launches, and reports the ranking. */
#ifndef NBC_REPORT_ADVICE_REPORT_H
#define NBC_REPORT_ADVICE_REPORT_H

#include "analysis/advice.h"
#include "report/run_findings.h"

struct advice_report {
    struct advice_file tried;
    struct advice advice;
    struct findings findings;
    struct run *runs; /* one for each launch */
    struct results *launches;
};

/* Release the ranking even after a failure. */
bool advice_report_read(const char *path, struct advice_report *report, struct error *error);
void advice_report_release(struct advice_report *report);

void advice_report_print_summary(FILE *out, const struct advice_report *report);
void advice_report_print_table(FILE *out, enum table_format format,
                               const struct advice_report *report);

#endif
