/* Checks that a collective delivers the right data. Never called from timed code. */
#ifndef NBC_COMM_PAYLOAD_H
#define NBC_COMM_PAYLOAD_H

#include "comm/exchange.h"

/* Runs the non-blocking and the blocking form once each at the size in force, and leaves zeros in
 * the buffers. Collective, but the verdict is this rank's alone. */
bool payload_check(struct exchange *exchange, struct error *error);

#endif
