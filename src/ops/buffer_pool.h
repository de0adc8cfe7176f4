/* Message memory. It only grows, and all of it has been touched, so no sample meets a page fault.
 */
#ifndef NBC_OPS_BUFFER_POOL_H
#define NBC_OPS_BUFFER_POOL_H

#include <stdbool.h>
#include <stdint.h>

/* Of the memory that is free, leaving the rest to the system. */
#define BUFFER_POOL_BUDGET_SHARE 0.8

struct buffer_pool {
    char *start;
    bool on_device; /* then only MPI may use `start` */
    int64_t bytes, cursor;
    int64_t node_budget_bytes, process_budget_bytes;
    int64_t cold_bytes; /* cycling through this much empties the caches */
};

/* What the pool must hold for buffers of that size. */
int64_t buffer_pool_size_for(const struct buffer_pool *buffer_pool, int64_t footprint_bytes);

/* The pool may move. On failure it keeps its size. */
bool buffer_pool_grow(struct buffer_pool *buffer_pool, int64_t bytes);
void buffer_pool_release(struct buffer_pool *buffer_pool);

#endif
