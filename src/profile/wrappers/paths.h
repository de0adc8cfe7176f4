/* The call path of a wrapper. Hold the recorder's lock. */
#ifndef NBC_PROFILE_WRAPPERS_PATHS_H
#define NBC_PROFILE_WRAPPERS_PATHS_H

#include "profile/accounting/index.h"

enum path_kind {
    PATH_NATIVE,
    PATH_UNDER_PYTHON, /* it ends where the interpreter called an extension */
    PATH_MPI4PY,       /* the same, and that extension is mpi4py, whose frames are left out */
};

struct path {
    int32_t frame;
    uint16_t kind;    /* so that the whole is returned in one register */
    uint16_t unwound; /* which takes microseconds */
};

/* The callers of the wrapper that has this return address and frame, without those in MPI's own
 * language bindings. */
struct path paths_find(struct table_index *index, void *return_address, void **frame);

#endif
