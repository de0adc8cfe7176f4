#include "check.h"
#include "ops/buffer_pool.h"

static void a_sweep_with_cold_buffers_seldom_makes_them_anew_and_wastes_little(void)
{
    struct buffer_pool pool = {.cold_bytes = 8 << 20};
    int made = 0;
    for (int64_t bytes = 4; bytes <= 1 << 20; bytes *= 2) {
        int64_t before = pool.bytes;
        CHECK(buffer_pool_grow(&pool, buffer_pool_size_for(&pool, bytes)));
        CHECK(pool.bytes >= pool.cold_bytes + bytes && pool.bytes <= 10 << 20);
        CHECK(pool.start[pool.bytes - 1] == 0);
        made += pool.bytes != before;
    }
    CHECK(made == 1);
    buffer_pool_release(&pool);
}

int main(void)
{
    RUN(a_sweep_with_cold_buffers_seldom_makes_them_anew_and_wastes_little);
    return check_done();
}
