/* The sentences of a report. The text summary and the graphs print the same ones. */
#ifndef NBC_REPORT_FINDINGS_H
#define NBC_REPORT_FINDINGS_H

#include "report/study.h"
#include "report/table.h"

struct finding {
    const char *kind; /* "setup", "verdict", "warning" or "note" */
    int64_t series;   /* as the results number them, or NONE for the whole run */
    const char *topic, *text;
};

struct findings {
    LIST(struct finding) rows;
    struct pool pool;
};

#define FINDING(findings, kind, series, topic, ...) \
    (*LIST_ADD((findings)->rows) = \
         (struct finding){kind, series, topic, text_format(&(findings)->pool, __VA_ARGS__)})

/* What was run on what. Works on a run that has measured nothing yet. */
void findings_add_setup(struct findings *findings, const struct run *run);

/* The answer for one series. */
void findings_add_verdicts(struct findings *findings, const struct study *study, int64_t series);

/* What limits trust in the answers, and how good the measurement was. */
void findings_add_warnings(struct findings *findings, const struct study *study);

/* All three. */
void findings_build(struct findings *findings, const struct study *study);
void findings_release(struct findings *findings);

void findings_print_table(FILE *out, enum table_format format, const struct findings *findings);

/* The collective, with whatever about the series is not the default. */
const char *findings_series_title(struct pool *pool, const struct series *series);

#endif
