#include "compute/offload.h"

#include "config.h"

#include <stdlib.h>

#ifdef HAVE_OFFLOAD

#include <omp.h>

bool offload_is_built(void)
{
    return true;
}

int offload_devices(void)
{
    return omp_get_num_devices();
}

bool offload_use(int device)
{
    int on_host = 1;
    omp_set_default_device(device);
#pragma omp target map(tofrom : on_host)
    on_host = omp_is_initial_device();
    return !on_host;
}

void *offload_allocate(int64_t bytes)
{
    return omp_target_alloc((size_t)bytes, omp_get_default_device());
}

void offload_free(void *on_device)
{
    omp_target_free(on_device, omp_get_default_device());
}

bool offload_copy_in(void *on_device, const void *on_host, int64_t bytes)
{
    return omp_target_memcpy(on_device, (void *)on_host, (size_t)bytes, 0, 0,
                             omp_get_default_device(), omp_get_initial_device()) == 0;
}

bool offload_copy_out(void *on_host, const void *on_device, int64_t bytes)
{
    return omp_target_memcpy(on_host, (void *)on_device, (size_t)bytes, 0, 0,
                             omp_get_initial_device(), omp_get_default_device()) == 0;
}

/* GCC gives all of a GPU's threads only to a loop that says simd. Clang has no need of that. */
#ifdef __clang__
#define ON_ALL_THREADS _Pragma("omp target teams distribute parallel for is_device_ptr(out, x, y)")
#else
#define ON_ALL_THREADS \
    _Pragma("omp target teams distribute parallel for simd is_device_ptr(out, x, y)")
#endif

/* Scalars go to the device with the launch, where a struct would be copied there and back. */
/* clang-format off */
#define DEFINE_LOOP(name, ...) \
    void offload_##name(struct offload_launch launch) \
    { \
        double *out = launch.out, this_factor = launch.factor, next_factor = launch.next_factor; \
        const double *x = launch.x, *y = launch.y; \
        int64_t elements = launch.elements, first = launch.first, count = launch.count; \
        ON_ALL_THREADS \
        for (int64_t i = 0; i < count; i++) { \
            bool wraps = first + i >= elements; \
            int64_t at = first + i - (wraps ? elements : 0); \
            double factor = wraps ? next_factor : this_factor; \
            __VA_ARGS__ \
        } \
    }

DEFINE_LOOP(gemm,
    int row = (int)(at / OFFLOAD_GEMM_DEPTH % OFFLOAD_GEMM_ROWS);
    int column = (int)(at % OFFLOAD_GEMM_DEPTH);
    double sum = 0;
    for (int k = 0; k < OFFLOAD_GEMM_DEPTH; k++)
        sum += x[row * OFFLOAD_GEMM_DEPTH + k] * y[k * OFFLOAD_GEMM_DEPTH + column];
    out[at] += factor * sum;)

DEFINE_LOOP(triad,
    out[at] = x[at] + factor * y[at];)

DEFINE_LOOP(stencil,
    (void)y;
    const double *middle = x + at + OFFLOAD_STENCIL_WIDTH;
    out[at] += factor * (middle[-OFFLOAD_STENCIL_WIDTH] + middle[OFFLOAD_STENCIL_WIDTH] +
                         middle[-1] + middle[1] - 4 * middle[0]);)
/* clang-format on */

#else

bool offload_is_built(void)
{
    return false;
}

int offload_devices(void)
{
    return 0;
}

/* With no device to use, nothing calls the rest. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define NEVER_CALLED(prototype) \
    prototype \
    { \
        abort(); \
    }
NEVER_CALLED(bool offload_use(int device))
NEVER_CALLED(void *offload_allocate(int64_t bytes))
NEVER_CALLED(void offload_free(void *on_device))
NEVER_CALLED(bool offload_copy_in(void *on_device, const void *on_host, int64_t bytes))
NEVER_CALLED(bool offload_copy_out(void *on_host, const void *on_device, int64_t bytes))
NEVER_CALLED(void offload_gemm(struct offload_launch launch))
NEVER_CALLED(void offload_triad(struct offload_launch launch))
NEVER_CALLED(void offload_stencil(struct offload_launch launch))

#endif
