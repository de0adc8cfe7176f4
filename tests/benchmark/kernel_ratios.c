/* Measures gemm against OpenBLAS (Gflop/s) and triad against a plain STREAM loop (GB/s).
 *
 * Prints `NAME OURS THEIRS RATIO` for each. All three are medians, the last of the ratios within
 * pairs of samples. Build this file with -O3 -march=native, link it with the kernels as they are
 * shipped and -lopenblas, and run it with OPENBLAS_NUM_THREADS=1. */
#include <cblas.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "compute/kernel.h"

enum { REPETITIONS = 31 };

/* Makes triad's arrays 128 MiB, four times the cache that one core can fill on most CPUs. */
static const struct kernel_caches caches = {.private_bytes = 1 << 20, .last_bytes = 32 << 20};

/* A rival works on three arrays and returns the flop or bytes that it did. */
typedef double rival_run(int size, double *a, const double *b, const double *c);

struct rates {
    double ours, theirs, ratio;
};

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "kernel_ratios: %s\n", otherwise);
        exit(1);
    }
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values)
{
    qsort(values, REPETITIONS, sizeof *values, compare);
    return values[REPETITIONS / 2];
}

static double *new_array(int elements)
{
    void *memory = NULL;
    require(posix_memalign(&memory, 64, (size_t)elements * sizeof(double)) == 0, "out of memory");
    double *array = memory;
    for (int i = 0; i < elements; i++)
        array[i] = 1 + i % 13;
    return array;
}

static double run_dgemm(int order, double *a, const double *b, const double *c)
{
    /* Small products are repeated, so that a sample lasts a few milliseconds at any order. */
    double flop = 0;
    while (flop < 1e8) {
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, order, order, order, 1, b, order, c,
                    order, 1, a, order);
        flop += 2.0 * order * order * order;
    }
    return flop;
}

__attribute__((noinline)) static double
run_stream(int elements, double *restrict a, const double *restrict b, const double *restrict c)
{
    for (int i = 0; i < elements; i++)
        a[i] = b[i] + 3.0 * c[i];
    /* Nothing reads the result, so the compiler must be told to keep it. */
    __asm__ volatile("" : : "r"(a) : "memory");
    return 3.0 * sizeof(double) * elements;
}

/* The two sides take turns on equal work, so that a change in the machine's speed hits both. */
static struct rates race(const char *name, rival_run *rival, int size, int elements)
{
    const struct kernel *kernel = kernel_find(name);
    void *state = kernel->create(&caches, kernel_isa_best());
    require(state, "out of memory");
    double *a = new_array(elements);
    double *b = new_array(elements);
    double *c = new_array(elements);
    double ours[REPETITIONS];
    double theirs[REPETITIONS];
    double ratios[REPETITIONS];
    for (int i = 0; i < REPETITIONS; i++) {
        double start_ns = now_ns();
        double amount = rival(size, a, b, c);
        double middle_ns = now_ns();
        int64_t units = (int64_t)(amount / kernel->unit_amount);
        kernel->run(state, units);
        ours[i] = (double)units * kernel->unit_amount / (now_ns() - middle_ns);
        theirs[i] = amount / (middle_ns - start_ns);
        ratios[i] = ours[i] / theirs[i];
    }
    require(kernel->check(state), "a kernel computed a wrong result");
    free(a);
    free(b);
    free(c);
    free(state);
    return (struct rates){.ours = median(ours), .theirs = median(theirs), .ratio = median(ratios)};
}

/* The race at the order where OpenBLAS is fastest. */
static struct rates race_gemm(void)
{
    static const int orders[] = {96, 192, 384, 576};
    struct rates best = {0};
    for (size_t i = 0; i < sizeof orders / sizeof orders[0]; i++) {
        struct rates rates = race("gemm", run_dgemm, orders[i], orders[i] * orders[i]);
        if (rates.theirs > best.theirs)
            best = rates;
    }
    return best;
}

static struct rates race_triad(void)
{
    int elements = (int)(kernel_find("triad")->memory_bytes(&caches) / sizeof(double[3]));
    return race("triad", run_stream, elements, elements);
}

static void stay_on_this_cpu(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    require(sched_setaffinity(0, sizeof cpus, &cpus) == 0, "cannot bind to a CPU");
}

static void print(const char *name, struct rates rates)
{
    printf("%s %.2f %.2f %.3f\n", name, rates.ours, rates.theirs, rates.ratio);
}

int main(void)
{
    require(openblas_get_num_threads() == 1, "set OPENBLAS_NUM_THREADS=1");
    stay_on_this_cpu();
    print("gemm", race_gemm());
    print("triad", race_triad());
    return 0;
}
