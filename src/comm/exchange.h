/* One collective, ready to be posted: its communicators, buffers, arguments and requests. */
#ifndef NBC_COMM_EXCHANGE_H
#define NBC_COMM_EXCHANGE_H

#include "comm/layout.h"
#include "comm/world_mpi.h"
#include "plan/executor.h"

/* Message memory. It only grows, and all of it has been touched, so no sample meets a page fault.
 */
struct arena {
    char *start;
    int64_t bytes, cursor;
    int64_t node_budget_bytes, process_budget_bytes;
    int64_t cold_bytes; /* cycling through this much empties the caches */
};

struct exchange {
    const struct world *world;
    const struct collective *collective;
    const struct settings *settings;
    struct arena *arena;
    struct shape shape;
    struct layout layout;
    int64_t bytes; /* the size now in force, or NONE */

    struct call call;
    int lanes; /* communicators at work at once */
    MPI_Comm comms[COMMUNICATORS_MAX];
    int neighbours[2 * GRID_DIMENSIONS_MAX];
    char *buffers; /* of the coming sample */

    MPI_Request *requests;
    int requests_per_lane, request_count;
    int completed;  /* requests, since the post */
    bool initiated; /* persistent requests exist */
    bool settled;
    enum form settled_form;
};

/* All of these but exchange_send_buffer and exchange_receive_buffer are collective. */
void exchange_open(struct exchange *exchange, const struct world *world,
                   const struct collective *collective, const struct settings *settings,
                   struct arena *arena);
void exchange_close(struct exchange *exchange);
void exchange_release_arena(struct arena *arena);

/* Whether all ranks can have buffers for that size. With `allocate`, they then do. */
enum refusal exchange_fit(struct exchange *exchange, int64_t bytes, bool allocate,
                          int64_t *moved_bytes);

/* Drops the size in force, with any persistent requests. */
void exchange_forget_size(struct exchange *exchange);

/* Turns to a size that fits, and to the root for that turn. */
void exchange_select(struct exchange *exchange, int64_t bytes, int64_t turn);

/* Makes one transfer, unless the last was of this size and form. The first opens connections and
 * registers memory, and one that follows the other form finds the caches otherwise: on shared
 * memory it takes up to 40% longer than in a program that repeats it. */
void exchange_settle(struct exchange *exchange, bool blocking);

/* Makes the persistent requests anew, and returns how long that took on this rank. */
int64_t exchange_initiate(struct exchange *exchange);

/* Before each step: moves on to cold buffers, if that was asked for. */
void exchange_advance(struct exchange *exchange);

/* Timed code: these only call MPI. */
void exchange_block(struct exchange *exchange);
void exchange_post(struct exchange *exchange);
bool exchange_test(struct exchange *exchange);
void exchange_wait(struct exchange *exchange);

/* Where a lane's data lies. With one buffer, or in place, the two are the same. */
char *exchange_send_buffer(const struct exchange *exchange, int lane);
char *exchange_receive_buffer(const struct exchange *exchange, int lane);
int64_t exchange_footprint_bytes(const struct exchange *exchange);

#endif
