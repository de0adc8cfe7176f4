/* The Python part of a call path, from the interpreter's own frames. It needs CPython 3.9 or later,
 * and finds its functions at run time. */
#ifndef NBC_PROFILE_WRAPPERS_PYTHON_H
#define NBC_PROFILE_WRAPPERS_PYTHON_H

#include "profile/wrappers/paths.h"

enum { PYTHON_DEPTH_MAX = 32 };

struct python_stack {
    int count;
    struct {
        const struct python_code *code;
        int line;
    } at[PYTHON_DEPTH_MAX]; /* innermost first */
};

/* Takes the interpreter's lock for a moment, so do not hold the recorder's. The stack stays empty
 * where that is not safe. */
void python_read_stack(enum path_kind kind, struct python_stack *stack);

/* The native path, as called from that stack. Hold the recorder's lock. */
int32_t python_path(struct table_index *index, const struct python_stack *stack, int32_t native);

#endif
