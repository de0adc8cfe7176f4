/* Runs another program, with no shell in between. */
#ifndef NBC_ADVISE_PROCESS_H
#define NBC_ADVISE_PROCESS_H

#include "base/error.h"

#include <stdint.h>

enum { PROCESS_OVERDUE = -1, PROCESS_NOT_STARTED = -2, PROCESS_INTERRUPTED = -3 };

/* Open files. Without an input, which is then -1, it reads nothing. */
struct streams {
    int input, output, errors;
};

/* Returns its exit status (128 + the signal, if
 * one killed it), or one of the above; errno tells why it was not started. When it is overdue, or
 * this process is told to end, its whole process group is ended first. */
int process_run(const char *const *argv, struct streams streams, int64_t limit_ns);

#endif
