/* All that is asked of OpenMP's target offload. Only this file is compiled for the device, and a
 * build without OFFLOAD_CFLAGS has no devices. */
#ifndef NBC_COMPUTE_OFFLOAD_H
#define NBC_COMPUTE_OFFLOAD_H

#include <stdbool.h>
#include <stdint.h>

bool offload_is_built(void);
int offload_devices(void);

/* Chooses the device of all the calls below, for this thread.
 * False when target regions for it run on the host instead. */
bool offload_use(int device);

/* NULL when the device is full. The host must not touch this memory. */
void *offload_allocate(int64_t bytes);
void offload_free(void *on_device);
bool offload_copy_in(void *on_device, const void *on_host, int64_t bytes);
bool offload_copy_out(void *on_host, const void *on_device, int64_t bytes);

/* One launch of a loop, over `count` of the `elements` of `out`, from `first` on. Past the end it
 * goes on from the start, with the next factor. No element is done twice. */
struct offload_launch {
    double *out;
    const double *x, *y;
    int64_t elements, first, count;
    double factor, next_factor;
};

enum { OFFLOAD_GEMM_ROWS = 48, OFFLOAD_GEMM_DEPTH = 64, OFFLOAD_STENCIL_WIDTH = 512 };

/* Each returns when the device is done. */

/* out += factor x y, for each block of `out`. x has GEMM_ROWS rows, and y is square. */
void offload_gemm(struct offload_launch launch);

/* out = x + factor y */
void offload_triad(struct offload_launch launch);

/* out += factor times the 5-point Laplacian of x, which has one more row above and below. */
void offload_stencil(struct offload_launch launch);

#endif
