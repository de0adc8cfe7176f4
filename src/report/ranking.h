/* Reads an advice file with its launches, and reports the ranking. */
#ifndef NBC_REPORT_RANKING_H
#define NBC_REPORT_RANKING_H

#include "analysis/advice.h"
#include "report/findings.h"

struct ranking {
    struct trial trial;
    struct advice advice;
    struct findings findings;
    struct run *runs; /* one for each launch */
    struct results *launches;
};

/* Release the ranking even after a failure. */
bool ranking_read(const char *path, struct ranking *ranking, struct error *error);
void ranking_release(struct ranking *ranking);

void ranking_print_summary(FILE *out, const struct ranking *ranking);
void ranking_print_table(FILE *out, enum table_format format, const struct ranking *ranking);

#endif
