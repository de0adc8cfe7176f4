#include "analysis/metrics.h"

#include "analysis/bootstrap.h"

#include <math.h>
#include <stdlib.h>

struct point {
    double value;
    int64_t block;
};

/* A cell's times, sorted once, so that each draw's median is one walk along them. */
struct sorted {
    int64_t count, blocks, block_size[BOOTSTRAP_BLOCKS_MAX];
    int times;
    struct point *points; /* `count` for each time */
};

/* A machine's speed drifts between visits far more than within one. So each time is first set
 * against the references of its own visit. The median of that, put back on the median references,
 * is the typical time. It scatters half as much as a plain median does, and unlike plain medians,
 * it adds up when noise is skewed. */
static double relative(const struct visit *visit, int time)
{
    const int64_t parts[] = {visit->call_ns, visit->compute_ns, visit->poll_ns,
                             visit->wait_ns, visit->in_mpi_ns,  visit->sample_ns[SAMPLE_COMP]};
    double ns = (double)(time < SAMPLE_KINDS ? visit->sample_ns[time] : parts[time - SAMPLE_KINDS]);
    double comm = fmax(1, (double)visit->sample_ns[SAMPLE_COMM]),
           comp = fmax(1, (double)visit->sample_ns[SAMPLE_COMP]);
    switch (time) {
    case METRIC_COMM:
    case METRIC_COMP:
        return ns / 1e3;
    case METRIC_OVERLAPPED:
        return (ns - fmax(comm, comp)) / fmin(comm, comp);
    case METRIC_IMPACT:
        return ns / fmax(1, (double)visit->work);
    default:
        return ns / (time == METRIC_COMPUTE ? comp : comm);
    }
}

/* Turns medians of `relative` into times and ratios. */
static void derive(double m[METRICS], double calibrated_ns)
{
    double comm = m[METRIC_COMM], comp = m[METRIC_COMP];
    m[METRIC_OVERHEAD] = m[METRIC_OVERLAPPED];
    m[METRIC_COMM_RATIO] = m[METRIC_IN_MPI];
    m[METRIC_COMP_RATIO] = m[METRIC_COMPUTE];
    m[METRIC_OVERLAPPED] = fmax(comm, comp) + m[METRIC_OVERHEAD] * fmin(comm, comp);
    for (int time = METRIC_BLOCKING; time <= METRIC_IN_MPI; time++)
        m[time] *= time == METRIC_COMPUTE ? comp : comm;
    m[METRIC_SERIAL] = m[METRIC_BLOCKING] + comp;
    m[METRIC_IMPACT] /= calibrated_ns;
    m[METRIC_SPEEDUP] = m[METRIC_SERIAL] / m[METRIC_OVERLAPPED];
}

static int by_time(const void *a, const void *b)
{
    double x = ((const struct point *)a)->value, y = ((const struct point *)b)->value;
    return (x > y) - (x < y);
}

int64_t metrics_rounds(const struct visit *visits, int64_t count)
{
    int64_t rounds = count > 0;
    for (int64_t i = 1; i < count; i++)
        rounds += visits[i].round != visits[i - 1].round;
    return rounds;
}

static struct sorted sort_times(const struct visit *visits, int64_t count, int times)
{
    int64_t rounds = metrics_rounds(visits, count);
    struct sorted sorted = {.count = count,
                            .blocks = bootstrap_blocks(rounds),
                            .times = times,
                            .points = NEW(struct point, count * times)};
    for (int64_t i = 0, round = 0; i < count; i++) {
        round += i > 0 && visits[i].round != visits[i - 1].round;
        int64_t block = round * sorted.blocks / rounds;
        sorted.block_size[block]++;
        for (int time = 0; time < times; time++)
            sorted.points[time * count + i] = (struct point){relative(&visits[i], time), block};
    }
    for (int time = 0; time < times; time++)
        qsort(sorted.points + time * count, (size_t)count, sizeof(struct point), by_time);
    return sorted;
}

static double weighted_median(const struct point *point, const int64_t *weights, int64_t total)
{
    int64_t seen = weights[point->block];
    while (2 * seen < total)
        seen += weights[(++point)->block];
    double lower = point->value;
    while (2 * seen <= total)
        seen += weights[(++point)->block];
    return (lower + point->value) / 2;
}

static void evaluate(const struct sorted *sorted, const int64_t *weights, double calibrated_ns,
                     double values[METRICS])
{
    int64_t total = 0;
    for (int64_t block = 0; block < sorted->blocks; block++)
        total += weights[block] * sorted->block_size[block];
    for (int time = 0; time < sorted->times; time++)
        values[time] = weighted_median(sorted->points + time * sorted->count, weights, total);
    derive(values, calibrated_ns);
}

/* Estimates the metrics from `first` to `last`, which need only the first `times` times. */
static void estimate(const struct visit *visits, int64_t count, double calibrated_ns, int times,
                     int first, int last, struct estimate metrics[METRICS])
{
    struct sorted sorted = sort_times(visits, count, times);
    int64_t weights[BOOTSTRAP_BLOCKS_MAX];
    for (int block = 0; block < BOOTSTRAP_BLOCKS_MAX; block++)
        weights[block] = 1;
    double values[METRICS] = {0}, drawn[METRICS] = {0}, draws[METRICS][BOOTSTRAP_DRAWS];
    evaluate(&sorted, weights, calibrated_ns, values);
    struct random random = {1};
    for (int draw = 0; draw < BOOTSTRAP_DRAWS && sorted.blocks >= BOOTSTRAP_BLOCKS_MIN; draw++) {
        bootstrap_draw(&random, sorted.blocks, weights);
        evaluate(&sorted, weights, calibrated_ns, drawn);
        for (int metric = first; metric <= last; metric++)
            draws[metric][draw] = drawn[metric];
    }
    for (int metric = first; metric <= last; metric++)
        metrics[metric] = bootstrap_interval(values[metric], draws[metric], sorted.blocks);
    free(sorted.points);
}

void metrics_estimate(const struct visit *visits, int64_t count, double calibrated_ns,
                      struct estimate metrics[METRICS])
{
    estimate(visits, count, calibrated_ns, METRIC_TIMES, METRIC_COMM, METRIC_SPEEDUP, metrics);
}

struct estimate metrics_overhead(const struct visit *visits, int64_t count)
{
    struct estimate metrics[METRICS];
    estimate(visits, count, NAN, METRIC_OVERLAPPED + 1, METRIC_OVERHEAD, METRIC_OVERHEAD, metrics);
    return metrics[METRIC_OVERHEAD];
}

static double share(const double *lost, const double *watched, const int64_t *weights,
                    int64_t blocks)
{
    double all_lost = 0, all_watched = 0;
    for (int64_t block = 0; block < blocks; block++) {
        double weight = weights ? (double)weights[block] : 1;
        all_lost += weight * lost[block];
        all_watched += weight * watched[block];
    }
    return all_watched > 0 ? 1 - all_lost / all_watched : NAN;
}

struct estimate metrics_core_share(const struct run *run, int64_t series)
{
    int64_t rounds = 0, seen = 0, weights[BOOTSTRAP_BLOCKS_MAX];
    LIST_EACH (round, run->rounds)
        rounds += round->series == series;
    int64_t blocks = bootstrap_blocks(rounds);
    double lost[BOOTSTRAP_BLOCKS_MAX] = {0}, watched[BOOTSTRAP_BLOCKS_MAX] = {0},
           draws[BOOTSTRAP_DRAWS];
    for (const struct round *round = run->rounds.at; seen < rounds; round++) {
        if (round->series != series)
            continue;
        int64_t block = seen++ * blocks / rounds;
        lost[block] += (double)round->lost_ns;
        watched[block] += (double)round->watched_ns;
    }
    struct random random = {1};
    for (int draw = 0; draw < BOOTSTRAP_DRAWS; draw++) {
        bootstrap_draw(&random, blocks, weights);
        draws[draw] = share(lost, watched, weights, blocks);
    }
    return bootstrap_interval(share(lost, watched, NULL, blocks), draws, blocks);
}
