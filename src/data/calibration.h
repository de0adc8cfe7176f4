/* The calibration file: how fast each core and device runs each kernel with no MPI in the process.
 */
#ifndef NBC_DATA_CALIBRATION_H
#define NBC_DATA_CALIBRATION_H

#include "data/record.h"

/* The time of one work unit on one CPU. A spread is the interquartile range over the median. */
struct rate {
    const char *kernel;
    int64_t cpu;
    double alone_ns, alone_spread, busy_ns, busy_spread;
};

/* The same for one device, beside the time of a launch. */
struct device_rate {
    const char *kernel;
    int64_t device, launch_ns;
    double unit_ns, spread;
};

/* Stands last, so that it also marks the file as whole. */
struct machine {
    const char *host, *cpu_model, *isa;
    int64_t cores, unix_ns;
    const char *state;
};

struct calibration {
    LIST(struct rate) rates;
    LIST(struct device_rate) device_rates;
    LIST(struct machine) machines; /* exactly one */
    struct pool pool;
};

#define CALIBRATION_DEFAULT_PATH "bench_raw_estim.out"

extern const struct record_format calibration_format;
extern const struct field rate_fields[];

bool calibration_read(const char *path, struct calibration *calibration, struct error *error);
void calibration_release(struct calibration *calibration);

#endif
