/* The stencil kernel: adds the 5-point Laplacian of one grid to another, or subtracts it. The
 * grids overflow the core's own cache and fit the last one. A unit is a band of rows. */
#include "compute/kernel_isa.h"
#include "compute/kernel_sweep.h"

enum {
    /* Short enough for the rows in use to stay in L1. */
    WIDTH = 512,
    /* A whole cache line of border on each side keeps the inner points aligned. */
    BORDER = 8,
    STRIDE = BORDER + WIDTH + BORDER,
    UNIT_ROWS = 2,
    /* Two loads and a store for each point; its neighbours come from L1. */
    UNIT_BYTES = sizeof(double[3][UNIT_ROWS][WIDTH]),
    LEAST_PRIVATE_BYTES = 256 << 10,
};

/* `rows` holds the input, with a row of border above and below, and then the output. */
struct stencil {
    struct sweep sweep;
    double rows[][STRIDE];
};

static int64_t input_rows(int64_t positions)
{
    return positions * UNIT_ROWS + 2;
}

static int64_t all_rows(int64_t positions)
{
    return input_rows(positions) + positions * UNIT_ROWS;
}

/* clang-format off */
#define DEFINE_UNIT(isa) \
    ISA_TARGET_##isa static void unit_##isa(void *state, int64_t position, int64_t pass) \
    { \
        struct stencil *stencil = state; \
        double sign = sweep_sign(pass); \
        for (int64_t y = position * UNIT_ROWS; y < (position + 1) * UNIT_ROWS; y++) { \
            double (*in)[STRIDE] = &stencil->rows[y]; \
            double *out = stencil->rows[input_rows(stencil->sweep.positions) + y]; \
            for (int x = BORDER; x < BORDER + WIDTH; x += ISA_LANES_##isa) { \
                vector_##isa around = (ISA_AT(isa, in[0][x]) + ISA_AT(isa, in[2][x])) + \
                                      (ISA_AT(isa, in[1][x - 1]) + ISA_AT(isa, in[1][x + 1])); \
                ISA_AT(isa, out[x]) += sign * (around - 4.0 * ISA_AT(isa, in[1][x])); \
            } \
        } \
    }
/* clang-format on */
ISA_EACH(DEFINE_UNIT)

static double input(int64_t y, int x)
{
    return sweep_input(y * STRIDE + x);
}

/* Half of the last cache leaves room for the messages, but the grids are never below twice the
 * private cache, nor above four times. */
static int64_t count_positions(const struct kernel_caches *caches)
{
    int64_t private_bytes =
        caches->private_bytes > LEAST_PRIVATE_BYTES ? caches->private_bytes : LEAST_PRIVATE_BYTES;
    int64_t bytes = caches->last_bytes / 2;
    if (bytes < 2 * private_bytes)
        bytes = 2 * private_bytes;
    if (bytes > 4 * private_bytes)
        bytes = 4 * private_bytes;
    return bytes / (int64_t)sizeof(double[2][UNIT_ROWS][STRIDE]);
}

static int64_t stencil_memory_bytes(const struct kernel_caches *caches)
{
    return (int64_t)(sizeof(struct stencil) +
                     (size_t)all_rows(count_positions(caches)) * sizeof(double[STRIDE]));
}

/* What the units done so far must have left in a point of `rows`. */
static double expected(const struct sweep *sweep, int64_t row, int x)
{
    int64_t y = row - input_rows(sweep->positions);
    if (y < 0)
        return input(row, x);
    if (x < BORDER || x >= BORDER + WIDTH)
        return 0;
    double around = input(y, x) + input(y + 2, x) + input(y + 1, x - 1) + input(y + 1, x + 1);
    return sweep_height_at(sweep, y / UNIT_ROWS) * (around - 4 * input(y + 1, x));
}

static void *stencil_create(const struct kernel_caches *caches, int isa)
{
    static sweep_unit *const units[] = {ISA_EACH(SWEEP_UNIT_OF)};
    int64_t positions = count_positions(caches);
    struct stencil *stencil = sweep_create(stencil_memory_bytes(caches), units[isa], positions);
    if (!stencil)
        return NULL;
    for (int64_t row = 0; row < all_rows(positions); row++)
        for (int x = 0; x < STRIDE; x++)
            stencil->rows[row][x] = row < input_rows(positions) ? input(row, x) : 0;
    return stencil;
}

static bool stencil_check(const void *state)
{
    const struct stencil *stencil = state;
    for (int64_t row = 0; row < all_rows(stencil->sweep.positions); row++)
        for (int x = 0; x < STRIDE; x++)
            if (stencil->rows[row][x] != expected(&stencil->sweep, row, x))
                return false;
    return true;
}

const struct kernel kernel_stencil = {
    .name = "stencil",
    .rate_name = "GB/s",
    .unit_amount = UNIT_BYTES,
    .memory_bytes = stencil_memory_bytes,
    .create = stencil_create,
    .destroy = free,
    .run = sweep_run,
    .check = stencil_check,
};
