/* The parts of the known-answer layer. README.md describes what it does.
 *
 * Every time here is on the true CLOCK_MONOTONIC, whatever the program is shown. */
#ifndef NBC_TESTS_LAYERS_KNOWN_H
#define NBC_TESTS_LAYERS_KNOWN_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* A preloaded library must not capture the program's own names. */
#pragma GCC visibility push(hidden)

/* known_settings.c */

enum mode {
    MODE_NONE,
    MODE_OFFLOAD,
    MODE_CALL,
    MODE_WAIT,
    MODE_FRACTION,
    MODE_STEAL,
    MODE_POLL,
    MODE_THREAD,
    MODE_SLOW_RANK,
};

enum messages { MESSAGES_FREE, MESSAGES_SENT, MESSAGES_RECEIVED };

struct settings {
    enum mode mode;
    enum messages messages; /* which point-to-point requests have a cost */
    bool moves_no_data;     /* a non-blocking collective is only its cost */
    bool blocking_files_cost;
    double latency_ns;
    double ns_per_byte;
    double fraction;
    int64_t poll_gap_ns;
    bool is_chosen_rank; /* this process is KNOWN_RANK */
    int64_t clock_offset_ns;
    double clock_drift;
    int64_t clock_read_ns, steal_delay_ns, sync_ns;
    int noise_seed;           /* 0 for no noise */
    const char *trace_prefix; /* NULL for no trace */
};

/* Works before MPI_Init, and even before main. */
const struct settings *settings_get(void);

/* known_answer.c */

bool is_charging(void);

/* The request owes the cost of that many bytes, from `start_ns` on. */
void charge(MPI_Request request, int64_t bytes, int64_t start_ns);

/* known_clock.c */

int64_t true_now_ns(void);
int64_t true_realtime_ns(void);
void spin_until(int64_t end_ns);

/* known_cost.c */

/* What one operation still has to pay: first in the background, then on the CPU. */
struct debt {
    int64_t background_end_ns;
    int64_t cpu_ns;
    int64_t last_call_ns; /* the post or the latest test */
    bool tested;
    struct thief *thief; /* holds a further part, in the steal mode */
};

/* The whole cost of an operation that starts at `start_ns`. */
int64_t cost_ns(int64_t bytes, int64_t start_ns);

/* Pays what falls in a posting call that began at `start_ns`, and returns the rest. */
struct debt debt_open(int64_t cost_ns, int64_t start_ns, MPI_Request request);

/* Pays what falls in a test. True when nothing is left. */
bool debt_test(struct debt *debt, MPI_Request request);

/* When a wait that turns to this debt at `from_ns` has paid it. */
int64_t debt_close(struct debt *debt, int64_t from_ns);

/* known_steal.c */

/* Call it once, before the others. */
void thief_prepare(void);

/* Takes the time from now to `end_ns` from the calling thread, starting shortly after the call. */
struct thief *thief_send(int64_t end_ns);

/* As the thief does, which leaves the core as fast as compute would. */
void thief_spin_until(int64_t end_ns);

bool thief_is_coming(const struct thief *thief);

/* Calls the thief off, from any thread, and returns the time that it has not yet taken. */
int64_t thief_recall(struct thief *thief);

/* known_spinner.c */

/* Starts a thread that spins for ever, on whichever CPU the calling thread is on. */
void spinner_start(void);

/* known_trace.c: these do nothing without KNOWN_TRACE. */

void trace_open(void);
void trace_record(void);
void trace_write(int rank);

#pragma GCC visibility pop

#endif
