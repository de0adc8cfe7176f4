#include "analysis/compare/step_time.h"

#include <math.h>
#include <stdlib.h>

/* A series speaks for sizes up to this factor outside its own. */
#define REACH 1.5

/* The next launch meets another state of the machine, which no interval within one launch shows.
 * Its transfer is taken to differ by this many times the scatter of this one's. */
#define LAUNCH_SCATTERS 2

double step_compute_us(const struct result *cell, const struct result *reference)
{
    /* A replay rounds the work to whole units for each thread. */
    bool same = llabs(cell->cell.work - reference->cell.work) <= cell->threads;
    return reference->metrics[METRIC_COMP].value *
           (same ? (double)reference->threads / (double)cell->threads : 1);
}

static double overlapped_us(double comm, double overhead, double comp)
{
    return fmax(comm, comp) + overhead * fmin(comm, comp);
}

double step_time_us(const struct result *cell, const struct result *reference, bool blocking)
{
    const struct estimate *m = cell->metrics;
    double comp = step_compute_us(cell, reference);
    return blocking ? m[METRIC_BLOCKING].value + comp
                    : overlapped_us(m[METRIC_COMM].value, m[METRIC_OVERHEAD].value, comp);
}

static struct estimate transfer_of(const struct result *cell)
{
    struct estimate comm = cell->metrics[METRIC_COMM];
    double between =
        LAUNCH_SCATTERS * cell->figures[FIGURE_COMM_SCATTER] / sqrt((double)cell->launches);
    return (struct estimate){comm.value, comm.value - hypot(comm.value - comm.low, between),
                             comm.value + hypot(comm.high - comm.value, between)};
}

static struct estimate step_of(struct estimate comm, struct estimate overhead, double comp)
{
    double us = overlapped_us(comm.value, overhead.value, comp), shorter = fmin(comm.value, comp);
    return (struct estimate){us,
                             us - hypot(us - overlapped_us(comm.low, overhead.value, comp),
                                        shorter * (overhead.value - overhead.low)),
                             us + hypot(overlapped_us(comm.high, overhead.value, comp) - us,
                                        shorter * (overhead.high - overhead.value))};
}

static double log_ratio(int64_t a, int64_t b)
{
    return log(fmax(1, (double)a) / fmax(1, (double)b));
}

/* The cell of the nearest size on that side (-1 or 1), with the nearest compute. May be NULL. */
static const struct result *neighbour(const struct results *results, int64_t series,
                                      const struct result *reference, int side)
{
    const struct result *best = NULL;
    double nearest = INFINITY, nearest_compute = INFINITY;
    LIST_EACH (cell, results->cells) {
        if (cell->series.index != series || cell->cell.probe)
            continue;
        double distance = side * log_ratio(cell->cell.bytes, reference->cell.bytes),
               compute = fabs(log_ratio(cell->cell.comp_target_ns, reference->cell.comp_target_ns));
        if (distance >= 0 && (ORDER(distance, nearest) ?: ORDER(compute, nearest_compute)) < 0) {
            best = cell;
            nearest = distance;
            nearest_compute = compute;
        }
    }
    return best;
}

static struct estimate scaled(struct estimate estimate, double factor)
{
    return (struct estimate){factor * estimate.value, factor * estimate.low,
                             factor * estimate.high};
}

/* A value whose interval holds both of these, or has no bounds if one has none. */
static struct estimate spanning(double value, struct estimate a, struct estimate b)
{
    double unknown = 0 * (a.low + b.low);
    return (struct estimate){value, fmin(value, fmin(a.low, b.low)) + unknown,
                             fmax(value, fmax(a.high, b.high)) + unknown};
}

/* A protocol may change anywhere between two sizes, so the interval allows for either's. */
static struct estimate between(const struct result *a, const struct result *b,
                               const struct result *reference)
{
    double above_a = log_ratio(reference->cell.bytes, a->cell.bytes),
           below_b = log_ratio(b->cell.bytes, reference->cell.bytes),
           part = above_a + below_b > 0 ? above_a / (above_a + below_b) : 0;
    struct estimate from = transfer_of(a), to = transfer_of(b), first = a->metrics[METRIC_OVERHEAD],
                    second = b->metrics[METRIC_OVERHEAD];
    return step_of(spanning(from.value * pow(to.value / from.value, part),
                            scaled(from, exp(above_a)), scaled(to, exp(-below_b))),
                   spanning(first.value + part * (second.value - first.value), first, second),
                   step_compute_us(a, reference));
}

/* Past its last size, the time grows at most as the size does. */
static struct estimate beyond(const struct result *cell, const struct result *reference)
{
    double factor = exp(log_ratio(reference->cell.bytes, cell->cell.bytes));
    struct estimate comm = transfer_of(cell), grown = scaled(comm, factor);
    if (factor > REACH || factor < 1 / REACH)
        return (struct estimate){NAN, NAN, NAN};
    return step_of(spanning(grown.value, comm, grown), cell->metrics[METRIC_OVERHEAD],
                   step_compute_us(cell, reference));
}

struct estimate step_time(const struct results *results, int64_t series,
                          const struct result *reference)
{
    const struct result *twin = results_find_in(results, series, reference);
    if (twin && twin->cell.bytes == reference->cell.bytes)
        return beyond(twin, reference);
    const struct result *below = neighbour(results, series, reference, -1),
                        *above = neighbour(results, series, reference, 1);
    return below && above   ? between(below, above, reference)
           : below || above ? beyond(below ? below : above, reference)
                            : (struct estimate){NAN, NAN, NAN};
}
