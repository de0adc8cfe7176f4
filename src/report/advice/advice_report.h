/* The advice from an advice file: for its program if it has one, and else for its cells. */
#ifndef NBC_REPORT_ADVICE_ADVICE_REPORT_H
#define NBC_REPORT_ADVICE_ADVICE_REPORT_H

#include "analysis/advice/cell_advice.h"
#include "analysis/advice/schedule.h"
#include "report/advice/advice_input.h"

struct advice_report {
    struct advice_input *input;
    bool has_program;
    struct advice cells;
    struct program_gains gains; /* empty without a program */
    struct findings findings;
};

/* The figures, without any sentence. The input must not change while the report is in use. */
void advice_report_judge(struct advice_input *input, struct advice_report *report);

/* With the sentences. */
void advice_report_build(struct advice_input *input, struct advice_report *report);

void advice_report_release(struct advice_report *report);

/* The search as it stands, with all the time that it may want. */
struct schedule advice_report_schedule(const struct advice_report *report);

/* The variant whose variables are advised, or NULL. */
const struct variant *advice_report_exported(const struct advice_report *report);

/* Whether it should have been launched, and was not. */
bool advice_report_is_untried(const struct advice_report *report, const struct variant *variant);

/* Fails, with the reason, if the report can neither advise a change nor advise against one. */
bool advice_report_check_answered(const struct advice_report *report, struct error *error);

#endif
