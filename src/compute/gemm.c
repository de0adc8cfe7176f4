/* The gemm kernel: C += A B or C -= A B, on 66 KiB of doubles. A unit is one tile of C. */
#include <string.h>

#include "compute/kernel_isa.h"
#include "compute/kernel_sweep.h"

enum {
    TILE_ROWS = 12,
    TILE_COLUMNS = 16,
    DEPTH = 64,
    TILES_DOWN = 4,
    TILES_ACROSS = 3,
    TILES = TILES_DOWN * TILES_ACROSS,
};

/* A block of sums is two vectors wide, and as tall as the registers allow: 16 of them must also
 * hold the operands (and the product, without FMA), while AVX-512 has 32. */
enum { BLOCK_ROWS_baseline = 4, BLOCK_ROWS_avx2 = 6, BLOCK_ROWS_avx512 = 12 };

/* A and B are packed in panels, as in a BLAS, so that a tile reads them front to back. */
struct gemm {
    struct sweep sweep;
    double a[TILES_DOWN][DEPTH][TILE_ROWS];
    double b[TILES_ACROSS][DEPTH][TILE_COLUMNS];
    double c[TILES][TILE_ROWS][TILE_COLUMNS];
};

/* clang-format off */
#define DEFINE_UNIT(isa) \
    ISA_TARGET_##isa static inline void block_##isa(struct gemm *gemm, int64_t tile, int top, \
                                                    int left, double sign) \
    { \
        double (*a)[TILE_ROWS] = gemm->a[tile % TILES_DOWN]; \
        double (*b)[TILE_COLUMNS] = gemm->b[tile / TILES_DOWN]; \
        int right = left + ISA_LANES_##isa; \
        vector_##isa sums[BLOCK_ROWS_##isa][2]; \
        ISA_UNROLL \
        for (int i = 0; i < BLOCK_ROWS_##isa; i++) \
            sums[i][0] = sums[i][1] = (vector_##isa){0}; \
        for (int k = 0; k < DEPTH; k++) { \
            ISA_UNROLL \
            for (int i = 0; i < BLOCK_ROWS_##isa; i++) { \
                sums[i][0] += a[k][top + i] * ISA_AT(isa, b[k][left]); \
                sums[i][1] += a[k][top + i] * ISA_AT(isa, b[k][right]); \
            } \
        } \
        ISA_UNROLL \
        for (int i = 0; i < BLOCK_ROWS_##isa; i++) { \
            ISA_AT(isa, gemm->c[tile][top + i][left]) += sign * sums[i][0]; \
            ISA_AT(isa, gemm->c[tile][top + i][right]) += sign * sums[i][1]; \
        } \
    } \
    \
    ISA_TARGET_##isa static void unit_##isa(void *state, int64_t tile, int64_t pass) \
    { \
        for (int top = 0; top < TILE_ROWS; top += BLOCK_ROWS_##isa) \
            for (int left = 0; left < TILE_COLUMNS; left += 2 * ISA_LANES_##isa) \
                block_##isa(state, tile, top, left, sweep_sign(pass)); \
    }
/* clang-format on */
ISA_EACH(DEFINE_UNIT)

static double input_a(int panel, int k, int row)
{
    return sweep_input((panel * DEPTH + k) * TILE_ROWS + row);
}

static double input_b(int panel, int k, int column)
{
    return sweep_input(-1 - ((panel * DEPTH + k) * TILE_COLUMNS + column));
}

static int64_t gemm_memory_bytes(const struct kernel_caches *caches)
{
    (void)caches;
    return sizeof(struct gemm);
}

static void *gemm_create(const struct kernel_caches *caches, int isa)
{
    static sweep_unit *const units[] = {ISA_EACH(SWEEP_UNIT_OF)};
    struct gemm *gemm = sweep_create(gemm_memory_bytes(caches), units[isa], TILES);
    if (!gemm)
        return NULL;
    for (int k = 0; k < DEPTH; k++) {
        for (int panel = 0; panel < TILES_DOWN; panel++)
            for (int row = 0; row < TILE_ROWS; row++)
                gemm->a[panel][k][row] = input_a(panel, k, row);
        for (int panel = 0; panel < TILES_ACROSS; panel++)
            for (int column = 0; column < TILE_COLUMNS; column++)
                gemm->b[panel][k][column] = input_b(panel, k, column);
    }
    memset(gemm->c, 0, sizeof gemm->c);
    return gemm;
}

static bool element_is_right(const struct gemm *gemm, int tile, int row, int column)
{
    int down = tile % TILES_DOWN;
    int across = tile / TILES_DOWN;
    double product = 0;
    for (int k = 0; k < DEPTH; k++) {
        double a = input_a(down, k, row);
        double b = input_b(across, k, column);
        if (gemm->a[down][k][row] != a || gemm->b[across][k][column] != b)
            return false;
        product += a * b;
    }
    return gemm->c[tile][row][column] == sweep_height_at(&gemm->sweep, tile) * product;
}

static bool gemm_check(const void *state)
{
    for (int tile = 0; tile < TILES; tile++)
        for (int row = 0; row < TILE_ROWS; row++)
            for (int column = 0; column < TILE_COLUMNS; column++)
                if (!element_is_right(state, tile, row, column))
                    return false;
    return true;
}

const struct kernel kernel_gemm = {
    .name = "gemm",
    .rate_name = "Gflop/s",
    .unit_amount = 2.0 * TILE_ROWS * TILE_COLUMNS * DEPTH,
    .memory_bytes = gemm_memory_bytes,
    .create = gemm_create,
    .destroy = free,
    .run = sweep_run,
    .check = gemm_check,
};
