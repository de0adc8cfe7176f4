/* Puts a profile into words, and prints them. */
#ifndef NBC_REPORT_PROFILE_PROFILE_SUMMARY_H
#define NBC_REPORT_PROFILE_PROFILE_SUMMARY_H

#include "report/profile/profile_report.h"

/* Release its findings with findings_release. */
struct profile_report profile_summary_of(const struct profile_results *results);

void profile_summary_print(FILE *out, const struct profile_report *report);

#endif
