/* An advice file with all that it points to. That of --program has a profile too, and its advice is
 * for the program. Any other's is that for its cells. */
#ifndef NBC_REPORT_PROGRAM_REPORT_H
#define NBC_REPORT_PROGRAM_REPORT_H

#include "analysis/prediction.h"
#include "report/advice_report.h"
#include "report/profile/profile_report.h"

struct program_report {
    struct advice_report cells;
    bool has_program;
    struct profile_report profile;
    struct predictions predictions;
    struct findings findings;
};

/* Release the report even after a failure. */
bool program_report_read(const char *path, struct program_report *report, struct error *error);
void program_report_release(struct program_report *report);

const struct findings *program_report_findings(const struct program_report *report);
void program_report_print_summary(FILE *out, const struct program_report *report);

/* The predicted and the measured gains. */
void program_report_print_table(FILE *out, enum table_format format,
                                const struct program_report *report);

#endif
