/* Our own progress thread: it tests the requests between a post and its wait. */
#ifndef NBC_MEASURE_PROGRESS_THREAD_H
#define NBC_MEASURE_PROGRESS_THREAD_H

#include "compute/team.h"
#include "ops/operation.h"

struct progress_thread;

/* The thread takes the spare core, and spins there. Without one it sleeps between samples, on the
 * rank's idle cores if there are any. NULL on failure. */
struct progress_thread *progress_thread_start(struct operation *operation,
                                              const struct team_plan *plan, struct error *error);
void progress_thread_stop(struct progress_thread *progress);

/* Timed code. The requests belong to the thread from the first call until the second returns. */
void progress_thread_hand_over(struct progress_thread *progress);
void progress_thread_take_back(struct progress_thread *progress);

#endif
