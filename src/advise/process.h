/* Runs another program, with no shell in between. */
#ifndef NBC_ADVISE_PROCESS_H
#define NBC_ADVISE_PROCESS_H

#include "base/error.h"

#include <stdint.h>

enum { PROCESS_OVERDUE = -1, PROCESS_NOT_STARTED = -2, PROCESS_INTERRUPTED = -3 };

struct process {
    const char *const *argv;
    int input, output,
        errors; /* open files; without an input, which is then -1, it reads nothing */
    int64_t limit_ns;
    /* Asked now and then, unless it is NULL. Once it says yes, the process is ended, with status 0.
     */
    bool (*has_done_enough)(const char *path);
    const char *path;
};

/* Returns its exit status (128 + the signal, if one killed it), or one of the above; errno tells
 * why it was not started. When it is ended early, or this process is told to end, all that it has
 * started on this node is ended too. */
int process_run(const struct process *process);

#endif
