/* Finds the entries of a rank's tables, and adds those that are new. */
#ifndef NBC_PROFILE_ACCOUNTING_INDEX_H
#define NBC_PROFILE_ACCOUNTING_INDEX_H

#include "base/map.h"
#include "profile/accounting/events.h"

/* The path of a call when the table of frames is full. */
enum { PATH_LOST = -2 };

struct table_index {
    struct rank_tables *tables;
    struct map texts, frames, sites, thread_groups;
};

/* Takes zeroed tables. */
void index_start(struct table_index *index, struct rank_tables *tables);
void index_release(struct table_index *index);

/* The text's place; that of "" when the table is full. */
int32_t index_text(struct table_index *index, const char *text);

/* The path that ends in this frame, or PATH_LOST. */
int32_t index_frame(struct table_index *index, struct rank_frame frame);

/* The group of a thread whose first call has that path. */
int32_t index_thread_group(struct table_index *index, int32_t path);

/* `communicator` may be NULL, and `bytes` NONE. */
struct rank_site *index_site(struct table_index *index, struct call *call, int32_t path,
                             const struct communicator *communicator, int64_t bytes,
                             int32_t thread_group);

/* The place of the call's name. */
static inline int32_t index_call(struct table_index *index, struct call *call)
{
    return call->text ?: (call->text = index_text(index, call->name));
}

void index_join_exchanges(struct table_index *index, int32_t site, int32_t other);

#endif
