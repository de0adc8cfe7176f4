/* Compute kernels: fixed, checked work in small units. */
#ifndef NBC_COMPUTE_KERNEL_H
#define NBC_COMPUTE_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What one thread may count on, in bytes: its core's L2, and its share of the last cache. */
struct kernel_caches {
    int64_t private_bytes;
    int64_t last_bytes;
};

struct kernel {
    const char *name;

    /* A unit is `unit_amount` flop or bytes, so unit_amount / ns per unit is in `rate_name`.
     * A unit is the same work on every instruction set and for every cache size. */
    const char *rate_name;
    double unit_amount;

    /* Then each call of `run` with work to do costs a launch. */
    bool on_device;

    /* The memory that `create` takes. */
    int64_t (*memory_bytes)(const struct kernel_caches *caches);

    /* Makes one thread's state and touches all of it from the calling thread. `isa` is an index
     * of kernel_isa_name, at most kernel_isa_best(). NULL when out of memory. */
    void *(*create)(const struct kernel_caches *caches, int isa);
    void (*destroy)(void *state);

    /* Does `units` more units, going on from where the last call stopped. On the host, it makes no
     * system call. */
    void (*run)(void *state, int64_t units);

    /* True when the arrays hold exactly what the units done so far must give. */
    bool (*check)(const void *state);
};

extern const struct kernel kernel_gemm, kernel_triad, kernel_stencil;

/* The kernels, the default first. NULL past the end. */
const struct kernel *kernel_at(size_t index);

/* NULL when no kernel has that name. */
const struct kernel *kernel_find(const char *name);

/* The widest instruction set that this CPU runs. Every lower index runs too; 0 is the baseline. */
int kernel_isa_best(void);

/* "baseline", "avx2" or "avx512". */
const char *kernel_isa_name(int isa);

#endif
