/* What a profile's waiting comes from, and what to do about it. No sentence bounds a gain: a
 * setting can shorten a transfer, or a wait elsewhere, by more than it hides. */
#ifndef NBC_REPORT_PROFILE_CAUSE_SENTENCES_H
#define NBC_REPORT_PROFILE_CAUSE_SENTENCES_H

#include "report/profile/profile_report.h"

/* The headline, and then a paragraph for each top group of sites. */
void cause_sentences_add(struct profile_report *report);

#endif
