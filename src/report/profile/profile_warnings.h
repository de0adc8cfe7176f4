/* What a profile leaves out, and how much that matters. */
#ifndef NBC_REPORT_PROFILE_PROFILE_WARNINGS_H
#define NBC_REPORT_PROFILE_PROFILE_WARNINGS_H

#include "report/profile/profile_report.h"

void profile_warnings_add(struct profile_report *report);

/* Whether some rank was without a core for much of its time. */
bool profile_warnings_share_cores(const struct profile *profile);

#endif
