/* Data that shows whether an operation delivered what it should. Makes no MPI call. */
#ifndef NBC_OPS_PAYLOAD_H
#define NBC_OPS_PAYLOAD_H

#include "data/parameters.h"
#include "ops/layout.h"

/* One rank's buffers on one communicator. */
struct payload {
    const struct shape *shape;
    const struct layout *layout;
    enum datatype datatype;
    enum reduction reduction;
    int root, comm;
    char *send, *receive;
};

/* Writes what this rank sends, and marks what it will receive as unwritten. */
void payload_fill(struct payload payload);

/* The offset of the first wrong byte in the receive buffer, or NONE. */
int64_t payload_first_wrong(struct payload payload);

#endif
