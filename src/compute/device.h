/* A rank's offload device: opening it, its maker, and filling its memory. */
#ifndef NBC_COMPUTE_DEVICE_H
#define NBC_COMPUTE_DEVICE_H

#include "base/error.h"
#include "compute/offload.h"

/* Refuses `option` in a build without offload, and says how to get one. */
bool device_check_build(const char *option, struct error *error);

/* Fails when this process has no device. */
bool device_count(int *count, struct error *error);

/* offload_use, which also measures how long the least launch takes, until it is back. */
bool device_open(int device, int64_t *launch_ns, struct error *error);

struct device_maker {
    const char *name;
    const char *runtime;    /* the library through which all compilers drive its GPUs */
    int mpich_type;         /* its number in MPICH's MPIX_GPU_query_support */
    const char *queries[3]; /* the calls by which other libraries say that they support them */
    const char *bus_query;  /* the call that gives a device's PCI address, or NULL */
};

/* After device_count. NULL for another maker, and for devices that are the host's own CPU. */
const struct device_maker *device_maker(void);

/* As in "0000:c1:00.0". False if no library in this process tells. */
bool device_bus_address(int device, char address[static 32]);

/* The most that the device's last cache can be, where the host's is `host_bytes`. */
int64_t device_cache_bytes(int64_t host_bytes);

/* Repeats a pattern from the host over memory on the device. */
bool device_fill(void *on_device, int64_t bytes, const void *pattern, int64_t pattern_bytes);
bool device_zero(void *on_device, int64_t bytes);

#endif
