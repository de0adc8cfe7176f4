/* A node's counters, read without privileges. */
#ifndef NBC_NODE_COUNTERS_H
#define NBC_NODE_COUNTERS_H

#include "data/run.h"

/* Fills all but the context switches. Frequency and throttling are those of `cpu`. */
void counters_read(const char *root, int cpu, int64_t counters[COUNTERS]);

/* Involuntary context switches of this process so far. */
int64_t counters_switches(void);

#endif
