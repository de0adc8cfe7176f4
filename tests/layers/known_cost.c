/* The model: what an operation costs, and where each mode pays it.
 *
 * Payments are deadlines, not delays. The real collective runs before the deadline, so its own
 * time is part of the cost instead of being added to it. */
#include "known.h"

enum { NOISE_PERIOD_NS = 300000000, NOISE_BURST_NS = 30000000 };

/* A signal handler may not call MPI, so the steal mode leaves the wait a little of the cost to
 * finish the real collective in: this much, and this share. */
enum { STEAL_RESERVE_NS = 10000, STEAL_RESERVE_DIVISOR = 30 };

/* The call mode leaves the wait this much, since freeing a request on cold caches takes time too.
 */
enum { CALL_RESERVE_NS = 15000 };

/* The offload mode gives the real operation up to this share of the cost to finish in the post. */
enum { OFFLOAD_START_DIVISOR = 20 };

static int64_t min_ns(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t max_ns(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static uint64_t scramble(uint64_t value)
{
    for (int round = 0; round < 3; round++)
        value = (value ^ (value >> 31)) * 0x9e3779b97f4a7c15U + 1;
    return value >> 16;
}

/* Depends only on the seed and the time, so the ranks of a host meet the same bursts. */
static double noise_factor(int seed, int64_t now_ns)
{
    uint64_t draw = scramble(scramble((uint64_t)seed) + (uint64_t)(now_ns / NOISE_PERIOD_NS));
    int64_t burst_start_ns = (int64_t)(draw % (NOISE_PERIOD_NS - NOISE_BURST_NS));
    int64_t into_burst_ns = now_ns % NOISE_PERIOD_NS - burst_start_ns;
    if (into_burst_ns < 0 || into_burst_ns >= NOISE_BURST_NS)
        return 1;
    return 1.25 + 0.75 * (double)(scramble(draw) % 1001) / 1000;
}

int64_t cost_ns(int64_t bytes, int64_t start_ns)
{
    const struct settings *settings = settings_get();
    double cost = settings->latency_ns + (double)bytes * settings->ns_per_byte;
    if (settings->mode == MODE_SLOW_RANK && settings->is_chosen_rank)
        cost *= 2;
    if (settings->noise_seed)
        cost *= noise_factor(settings->noise_seed, start_ns);
    return (int64_t)cost;
}

/* Moves the real operation on without freeing its request. True once it is complete. */
static bool advance(MPI_Request request)
{
    int complete = 0;
    PMPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE);
    return complete;
}

/* Never blocks beyond `end_ns`: a post or a test that waited for other ranks could deadlock. */
static void advance_until(MPI_Request request, int64_t end_ns)
{
    while (true_now_ns() < end_ns && !advance(request))
        continue;
    spin_until(end_ns);
}

static int64_t background_part_ns(const struct settings *settings, int64_t cost_ns)
{
    if (settings->mode == MODE_OFFLOAD || settings->mode == MODE_THREAD)
        return cost_ns;
    return settings->mode == MODE_FRACTION ? (int64_t)(settings->fraction * (double)cost_ns) : 0;
}

struct debt debt_open(int64_t cost_ns, int64_t start_ns, MPI_Request request)
{
    const struct settings *settings = settings_get();
    int64_t end_ns = start_ns + cost_ns;
    if (settings->mode == MODE_CALL) {
        int64_t reserve_ns = min_ns(CALL_RESERVE_NS, cost_ns / 4);
        advance_until(request, end_ns - reserve_ns);
        return (struct debt){.cpu_ns = reserve_ns};
    }
    if (settings->mode == MODE_STEAL) {
        int64_t reserve_ns =
            min_ns(STEAL_RESERVE_NS, cost_ns / 4) + cost_ns / STEAL_RESERVE_DIVISOR;
        return (struct debt){.cpu_ns = reserve_ns, .thief = thief_send(end_ns - reserve_ns)};
    }
    /* Left to the wait, the real operation would run on cold caches, and cost far more. */
    while (settings->mode == MODE_OFFLOAD &&
           true_now_ns() < start_ns + cost_ns / OFFLOAD_START_DIVISOR && !advance(request))
        continue;
    /* The real post has used the CPU, so it counts toward the CPU's part first. */
    int64_t now_ns = true_now_ns();
    int64_t background_end_ns = min_ns(now_ns + background_part_ns(settings, cost_ns), end_ns);
    return (struct debt){
        .background_end_ns = background_end_ns,
        .cpu_ns = end_ns - background_end_ns,
        .last_call_ns = now_ns,
    };
}

static void credit_polling(struct debt *debt, int64_t now_ns)
{
    int64_t gap_ns = now_ns - debt->last_call_ns;
    if (gap_ns < settings_get()->poll_gap_ns)
        debt->cpu_ns = max_ns(debt->cpu_ns - gap_ns, 0);
    debt->last_call_ns = now_ns;
    debt->tested = true;
}

bool debt_test(struct debt *debt, MPI_Request request)
{
    /* Asked before the clock is read, or a theft between the two would count twice. */
    bool theft_is_due = debt->thief && thief_is_coming(debt->thief);
    int64_t now_ns = true_now_ns();
    if (settings_get()->mode == MODE_POLL) {
        credit_polling(debt, now_ns);
        advance(request);
        return debt->cpu_ns == 0;
    }
    if (now_ns < debt->background_end_ns || theft_is_due) {
        advance(request);
        return false;
    }
    /* Paying here lets a loop of tests end, yet hides nothing from the thread that tests. */
    advance_until(request, now_ns + debt->cpu_ns);
    return true;
}

int64_t debt_close(struct debt *debt, int64_t from_ns)
{
    if (debt->tested)
        credit_polling(debt, true_now_ns());
    if (debt->thief)
        debt->cpu_ns += thief_recall(debt->thief);
    return max_ns(from_ns, debt->background_end_ns) + debt->cpu_ns;
}
