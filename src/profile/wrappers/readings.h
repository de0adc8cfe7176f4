/* What a rank reads of the system now and then: the wall clock beside its own, and how long it has
 * been without a core, or asleep. */
#ifndef NBC_PROFILE_WRAPPERS_READINGS_H
#define NBC_PROFILE_WRAPPERS_READINGS_H

#include "profile/accounting/tables.h"

void readings_start(struct rank_tables *tables);
void readings_update(struct rank_tables *tables);

#endif
