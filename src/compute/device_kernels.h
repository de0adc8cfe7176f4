/* The kernels again, on the device that is in use. Their units are the same work as on the host. */
#ifndef NBC_COMPUTE_DEVICE_KERNELS_H
#define NBC_COMPUTE_DEVICE_KERNELS_H

#include "compute/kernel.h"

/* NULL when no kernel has that name. */
const struct kernel *device_kernel_find(const char *name);

#endif
