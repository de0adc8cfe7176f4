/* Our own progress thread: it tests the requests between a post and its wait. */
#ifndef NBC_COMM_PROGRESS_H
#define NBC_COMM_PROGRESS_H

#include "comm/exchange.h"
#include "compute/team.h"

struct progress;

/* The thread takes the spare core, and spins there. Without one it sleeps between samples, on the
 * rank's idle cores if there are any. NULL on failure. */
struct progress *progress_start(struct exchange *exchange, const struct team_plan *plan,
                                struct error *error);
void progress_stop(struct progress *progress);

/* Timed code. The requests belong to the thread from the first call until the second returns. */
void progress_hand_over(struct progress *progress);
void progress_take_back(struct progress *progress);

#endif
