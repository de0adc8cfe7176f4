/* The triad kernel: a = b + s c, on arrays far larger than the last cache. The scalar changes
 * with every pass, so that the check tells one pass from the next. */
#include "compute/kernel_isa.h"
#include "compute/kernel_sweep.h"

enum {
    UNIT_ELEMENTS = 256,
    UNIT_BYTES = sizeof(double[3][UNIT_ELEMENTS]),
    CACHE_MULTIPLE = 4,
    LEAST_BYTES = 16 << 20,
};

/* `rows` holds a, then b, then c, each as one row for every position of the sweep. */
struct triad {
    struct sweep sweep;
    double rows[][UNIT_ELEMENTS];
};

/* clang-format off */
#define DEFINE_UNIT(isa) \
    ISA_TARGET_##isa static void unit_##isa(void *state, int64_t position, int64_t pass) \
    { \
        struct triad *triad = state; \
        double *a = triad->rows[position]; \
        double *b = triad->rows[position + triad->sweep.positions]; \
        double *c = triad->rows[position + 2 * triad->sweep.positions]; \
        double scalar = sweep_height(pass + 1); \
        ISA_UNROLL \
        for (int i = 0; i < UNIT_ELEMENTS; i += ISA_LANES_##isa) \
            ISA_AT(isa, a[i]) = ISA_AT(isa, b[i]) + scalar * ISA_AT(isa, c[i]); \
    }
/* clang-format on */
ISA_EACH(DEFINE_UNIT)

static double input(int64_t row, int element)
{
    return sweep_input(row * UNIT_ELEMENTS + element);
}

static int64_t count_positions(const struct kernel_caches *caches)
{
    int64_t bytes = CACHE_MULTIPLE * caches->last_bytes;
    return ((bytes > LEAST_BYTES ? bytes : LEAST_BYTES) + UNIT_BYTES - 1) / UNIT_BYTES;
}

static int64_t triad_memory_bytes(const struct kernel_caches *caches)
{
    return (int64_t)sizeof(struct triad) + count_positions(caches) * UNIT_BYTES;
}

static void *triad_create(const struct kernel_caches *caches, int isa)
{
    static sweep_unit *const units[] = {ISA_EACH(SWEEP_UNIT_OF)};
    int64_t positions = count_positions(caches);
    struct triad *triad = sweep_create(triad_memory_bytes(caches), units[isa], positions);
    if (!triad)
        return NULL;
    /* The scalar of no pass at all is 0, so a starts as b. */
    for (int64_t row = 0; row < 3 * positions; row++)
        for (int i = 0; i < UNIT_ELEMENTS; i++)
            triad->rows[row][i] = input(row < positions ? row + positions : row, i);
    return triad;
}

static bool triad_check(const void *state)
{
    const struct triad *triad = state;
    for (int64_t a_row = 0; a_row < triad->sweep.positions; a_row++) {
        int64_t b_row = a_row + triad->sweep.positions;
        int64_t c_row = b_row + triad->sweep.positions;
        double scalar = sweep_height_at(&triad->sweep, a_row);
        for (int i = 0; i < UNIT_ELEMENTS; i++) {
            double b = input(b_row, i);
            double c = input(c_row, i);
            if (triad->rows[a_row][i] != b + scalar * c || triad->rows[b_row][i] != b ||
                triad->rows[c_row][i] != c)
                return false;
        }
    }
    return true;
}

const struct kernel kernel_triad = {
    .name = "triad",
    .rate_name = "GB/s",
    .unit_amount = UNIT_BYTES,
    .memory_bytes = triad_memory_bytes,
    .create = triad_create,
    .destroy = free,
    .run = sweep_run,
    .check = triad_check,
};
