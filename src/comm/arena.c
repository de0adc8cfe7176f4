/* Message memory: the budget, first touch, and cache-cold buffers. */
#include "comm/exchange.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

void exchange_release_arena(struct arena *arena)
{
    if (arena->start)
        munmap(arena->start, (size_t)arena->bytes);
}

static bool grow(struct arena *arena, int64_t bytes)
{
    if (bytes <= arena->bytes)
        return true;
    char *start =
        arena->start
            ? mremap(arena->start, (size_t)arena->bytes, (size_t)bytes, MREMAP_MAYMOVE)
            : mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return false;
    memset(start + arena->bytes, 0, (size_t)(bytes - arena->bytes));
    arena->start = start;
    arena->bytes = bytes;
    return true;
}

enum refusal exchange_fit(struct exchange *exchange, int64_t bytes, bool allocate,
                          int64_t *moved_bytes)
{
    struct arena *arena = exchange->arena;
    const struct layout *layout = &exchange->layout;
    exchange_forget_size(exchange); /* the arena may move */
    if (!layout_compute(&exchange->shape, bytes, &exchange->layout))
        return REFUSAL_MEMORY;
    if (layout->large && !COLLECTIVE_HAS_LARGE_COUNTS)
        return REFUSAL_COUNT;

    /* A library makes its own copies: of the buffers, and for a reduction, of two inputs. */
    int64_t footprint = exchange_footprint_bytes(exchange), needed = footprint + arena->cold_bytes;
    double inputs =
        exchange->shape.traits & REDUCES ? 2.0 * exchange->lanes * (double)layout->moved_bytes : 0;
    double own = (double)MAX(needed, arena->bytes) + MAX((double)footprint, inputs), node;
    MPI_Allreduce(&own, &node, 1, MPI_DOUBLE, MPI_SUM, exchange->world->node);
    int64_t shared[] = {own > (double)arena->process_budget_bytes ||
                            node > (double)arena->node_budget_bytes,
                        layout->moved_bytes};
    world_max(exchange->world, shared, 2);
    if (allocate && !shared[0]) {
        shared[0] = !grow(arena, needed);
        world_max(exchange->world, shared, 1);
    }
    *moved_bytes = shared[1];
    return shared[0] ? REFUSAL_MEMORY : REFUSAL_NONE;
}

void exchange_advance(struct exchange *exchange)
{
    struct arena *arena = exchange->arena;
    if (!arena->cold_bytes)
        return;
    int64_t footprint = exchange_footprint_bytes(exchange);
    if (arena->cursor + footprint > arena->bytes)
        arena->cursor = 0;
    exchange->buffers = arena->start + arena->cursor;
    arena->cursor += footprint;
}
