/* Shares out the time of a call that completes requests. Only accounting.c calls it. */
#ifndef NBC_PROFILE_ACCOUNTING_COMPLETION_H
#define NBC_PROFILE_ACCOUNTING_COMPLETION_H

#include "profile/accounting/state.h"

/* Counts the requests from `first` on, which `together` links, at their sites, and samples them.
 * With `freed`, nobody waited for them. */
void completion_count(struct accounting *accounting, const struct event *event,
                      struct request *first, bool freed) __attribute__((nonnull));

/* Counts time whose cause cannot be told at the call's own site. Returns how much of it counts. */
int64_t completion_count_unknown(struct accounting *accounting, const struct event *event);

#endif
