#include "plan/helm.h"

#include "analysis/stats.h"

#include <math.h>
#include <stdbool.h>
#include <sys/param.h>

/* A miss is plain when the samples agree on its side, but for one in eight, and their median is off
 * by the tolerance. A round of the quick grid gives a row four of them. */
#define SAMPLES_MIN 4
#define TOLERANCE 0.05

/* Time grows faster than size while buffers outgrow a cache, so no move goes the whole way. */
#define GAIN 0.8

/* The most that an amount changes in one move, and in all. */
#define MOVE_MAX 2.0
#define RANGE 4.0

#define FIRST_REST 8

int64_t helm_amount(const struct helm *helm)
{
    return helm->moved ? helm->moved : helm->first;
}

void helm_note(struct helm *helm, int64_t ns)
{
    helm->recent_ns[helm->samples++ % HELM_SAMPLES] = (double)MAX(ns, 1);
}

void helm_take_back(struct helm *helm)
{
    helm->moved = helm->before;
    helm->before = helm->samples = 0;
    helm->rest = MAX(helm->next_rest, FIRST_REST);
    helm->next_rest = 4 * helm->rest;
}

static double within(double value, double factor)
{
    return fmin(fmax(value, 1 / factor), factor);
}

static int64_t amount_for_target(const struct helm *helm, double ns)
{
    double target_ns = (double)helm->target_ns, first = (double)helm->first;
    double floor_ns = fmin(helm->floor_ns, fmin(target_ns, ns) / 2);
    double factor = within(pow((target_ns - floor_ns) / (ns - floor_ns), GAIN), MOVE_MAX);
    double amount = first * within(factor * (double)helm_amount(helm) / first, RANGE);
    return MAX(1, llround(amount / (double)helm->step)) * helm->step;
}

int64_t helm_look(struct helm *helm)
{
    int64_t count = MIN(helm->samples, HELM_SAMPLES), over = 0;
    if (count < SAMPLES_MIN)
        return helm_amount(helm);
    double times[HELM_SAMPLES];
    for (int64_t i = 0; i < count; i++) {
        times[i] = helm->recent_ns[i];
        over += times[i] > (double)helm->target_ns;
    }
    double ns = stats_median(times, count), miss = log(ns / (double)helm->target_ns);
    bool plain = MIN(over, count - over) <= count / 8 && fabs(miss) > TOLERANCE;

    /* Further off than before, on the other side: the time jumps here, as at a change of protocol.
     * Going to and fro would mix the two protocols in one cell. */
    if (plain && helm->before && miss / helm->before_miss < -1) {
        helm_take_back(helm);
        return helm_amount(helm);
    }
    helm->before = 0;
    if (helm->rest > 0) {
        helm->rest--;
    } else if (plain && amount_for_target(helm, ns) != helm_amount(helm)) {
        helm->before = helm_amount(helm);
        helm->before_miss = miss;
        helm->moved = amount_for_target(helm, ns);
        helm->samples = 0;
    }
    return helm_amount(helm);
}
