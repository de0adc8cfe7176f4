/* Takes the place of the gemm kernel under SimGrid: a unit of work takes simulated time, and none
 * of this machine's. */
#include "compute/kernel.h"

#include <smpi/smpi.h>
#include <stdlib.h>

#define UNIT_S 5e-7

static int64_t memory_bytes(const struct kernel_caches *caches)
{
    (void)caches;
    return 1;
}

static void *create(const struct kernel_caches *caches, int isa)
{
    (void)caches, (void)isa;
    return calloc(1, 1);
}

static void run(void *state, int64_t units)
{
    (void)state;
    if (units > 0)
        smpi_execute_benched(UNIT_S * (double)units);
}

static bool check(const void *state)
{
    return state != NULL;
}

const struct kernel kernel_gemm = {"gemm", "GFLOP/s", 1,   false, memory_bytes,
                                   create, free,      run, check};
