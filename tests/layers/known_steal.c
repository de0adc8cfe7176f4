/* Takes CPU time from a thread while it computes, as an interrupt would: a timer sends that
 * thread a signal, whose handler spins. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "environment.h"
#include "known.h"

/* Older C libraries have the member but not its documented name. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

#define THIEF_SIGNAL (SIGRTMIN + 5)

enum { TRIALS = 41, TRIAL_NS = 100000 };

/* One for each posting thread. Whoever swaps `owed_ns` for 0, handler or wait, pays it. */
struct thief {
    timer_t timer;
    _Atomic int64_t owed_ns;
};

/* What a thread loses to a signal outside its handler. */
static int64_t signal_ns;

/* A core that leaves AVX-512 alone for a millisecond is slow for a while when it takes it up again.
 * That would add to the modelled cost, so the thief keeps the unit busy. */
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "default")))
#endif
static void
keep_vectors_busy(void)
{
    typedef double vector __attribute__((vector_size(64)));
    static volatile vector seed;
    vector sums[12], factor = seed;
    for (int i = 0; i < 12; i++)
        sums[i] = seed;
    for (int round = 0; round < 64; round++)
#pragma GCC unroll 12
        for (int i = 0; i < 12; i++)
            sums[i] += factor * sums[i];
    for (int i = 0; i < 12; i++)
        seed = sums[i];
}

static void steal(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    int64_t start_ns = true_now_ns();
    struct thief *thief = info->si_value.sival_ptr;
    int64_t end_ns = start_ns + atomic_exchange(&thief->owed_ns, 0) - signal_ns;
    while (true_now_ns() < end_ns)
        keep_vectors_busy();
}

/* Never freed, because a request may outlive the thread that posted it. */
static struct thief *own_thief(void)
{
    static _Thread_local struct thief *thief;
    if (thief)
        return thief;
    thief = calloc(1, sizeof *thief);
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = THIEF_SIGNAL,
        .sigev_value.sival_ptr = thief,
    };
    event.sigev_notify_thread_id = gettid();
    if (!thief || timer_create(CLOCK_MONOTONIC, &event, &thief->timer) != 0)
        layer_fail("cannot create a timer: %s", strerror(errno));
    return thief;
}

/* A delay of 0 stops the timer. */
static void set_timer(struct thief *thief, long delay_ns)
{
    struct itimerspec when = {.it_value.tv_nsec = delay_ns};
    timer_settime(thief->timer, 0, &when, NULL);
}

struct thief *thief_send(int64_t end_ns)
{
    struct thief *thief = own_thief();
    int64_t now_ns = true_now_ns();
    if (end_ns <= now_ns)
        return thief;
    /* The debt must be there before the timer can fire, but setting the timer pays some of it. */
    int64_t owed_ns = atomic_fetch_add(&thief->owed_ns, end_ns - now_ns) + end_ns - now_ns;
    set_timer(thief, settings_get()->steal_delay_ns);
    int64_t left_ns = owed_ns - (true_now_ns() - now_ns);
    atomic_compare_exchange_strong(&thief->owed_ns, &owed_ns, left_ns > 0 ? left_ns : 0);
    return thief;
}

bool thief_is_coming(const struct thief *thief)
{
    return thief->owed_ns > 0;
}

int64_t thief_recall(struct thief *thief)
{
    int64_t owed_ns = atomic_exchange(&thief->owed_ns, 0);
    /* Another thread's timer is left to fire idly: that thread may just have set it again. */
    if (owed_ns > 0 && thief == own_thief())
        set_timer(thief, 0);
    return owed_ns;
}

/* The longest gap between two readings of the clock while a thief comes, less what it was owed. */
static int64_t measure_signal_ns(void)
{
    struct thief *thief = thief_send(true_now_ns() + TRIAL_NS);
    int64_t owed_ns = thief->owed_ns;
    int64_t last_ns = true_now_ns();
    int64_t longest_ns = 0;
    for (bool coming = true; coming;) {
        coming = thief_is_coming(thief);
        int64_t now_ns = true_now_ns();
        if (now_ns - last_ns > longest_ns)
            longest_ns = now_ns - last_ns;
        last_ns = now_ns;
    }
    return longest_ns > owed_ns ? longest_ns - owed_ns : 0;
}

static int compare(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

void thief_prepare(void)
{
    struct sigaction action = {.sa_sigaction = steal, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (sigaction(THIEF_SIGNAL, &action, NULL) != 0)
        layer_fail("cannot handle a signal: %s", strerror(errno));
    int64_t trials_ns[TRIALS];
    for (int i = 0; i < TRIALS; i++)
        trials_ns[i] = measure_signal_ns();
    qsort(trials_ns, TRIALS, sizeof trials_ns[0], compare);
    signal_ns = trials_ns[TRIALS / 2];
}
