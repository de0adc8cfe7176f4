#include "ops/buffer_pool.h"

#include <string.h>
#include <sys/mman.h>

void buffer_pool_release(struct buffer_pool *buffer_pool)
{
    if (buffer_pool->start)
        munmap(buffer_pool->start, (size_t)buffer_pool->bytes);
}

bool buffer_pool_grow(struct buffer_pool *buffer_pool, int64_t bytes)
{
    if (bytes <= buffer_pool->bytes)
        return true;
    char *start =
        buffer_pool->start
            ? mremap(buffer_pool->start, (size_t)buffer_pool->bytes, (size_t)bytes, MREMAP_MAYMOVE)
            : mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return false;
    memset(start + buffer_pool->bytes, 0, (size_t)(bytes - buffer_pool->bytes));
    buffer_pool->start = start;
    buffer_pool->bytes = bytes;
    return true;
}
