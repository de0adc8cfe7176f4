/* The samples of a visit, in their order (doc/method.md, "A visit"). */
#ifndef NBC_COMM_VISIT_H
#define NBC_COMM_VISIT_H

#include "comm/sampler.h"

/* Collective. Takes the samples that a command asks for. For a whole visit, it
 * adds this rank's own times to `tally`. */
void visit_take(struct sampler *sampler, const struct command *command, struct reply *reply,
                struct tally *tally);

#endif
