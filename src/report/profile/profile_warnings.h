/* What a profile leaves out, and how much that matters. */
#ifndef NBC_REPORT_PROFILE_PROFILE_WARNINGS_H
#define NBC_REPORT_PROFILE_PROFILE_WARNINGS_H

#include "report/profile/profile_report.h"

void profile_warnings_add(struct profile_report *report);

#endif
