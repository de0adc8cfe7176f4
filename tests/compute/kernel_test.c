/* Every kernel, on every instruction set that this CPU runs. Nothing here is timed. */
#include "compute/kernel.h"
#include "data/parameters.h"

#include <stdlib.h>

#include "check.h"
#include "compute/kernel_sweep.h"

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)

static const struct kernel_caches small = {.private_bytes = 256 * KIB, .last_bytes = 2 * MIB};

static int64_t draw(uint64_t *seed, int64_t below)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(*seed >> 33) % below;
}

static void *create(const struct kernel *kernel, int isa)
{
    void *state = kernel->create(&small, isa);
    if (!state) {
        puts("Bail out! no memory");
        exit(1);
    }
    return state;
}

static void for_every_variant(void (*test)(const struct kernel *, struct sweep *))
{
    for (size_t i = 0; kernel_at(i); i++) {
        for (int isa = 0; isa <= kernel_isa_best(); isa++) {
            int failures_before = check_failures;
            void *state = create(kernel_at(i), isa);
            test(kernel_at(i), state);
            free(state);
            if (check_failures != failures_before)
                printf("# in %s on %s\n", kernel_at(i)->name, kernel_isa_name(isa));
        }
    }
}

/* A test whose body gets a fresh state of every kernel on every instruction set. */
#define VARIANT_TEST(name) \
    static void name##_in(const struct kernel *kernel, struct sweep *state); \
    static void name(void) \
    { \
        for_every_variant(name##_in); \
    } \
    static void name##_in(const struct kernel *kernel, struct sweep *state)

static void table_finds_kernels_by_name(void)
{
    CHECK_TEXT(kernel_at(0)->name, "gemm");
    CHECK(kernel_find("triad") && kernel_find("stencil"));
    CHECK(!kernel_find("gem") && !kernel_find(""));
    CHECK(!kernel_at(SIZE_MAX));
    for (size_t i = 0; kernel_at(i); i++) {
        const struct kernel *kernel = kernel_at(i);
        CHECK(kernel_find(kernel->name) == kernel);
        CHECK(kernel->rate_name[0] && kernel->unit_amount > 0);
    }
}

static void instruction_sets_have_names(void)
{
    CHECK(kernel_isa_best() >= 0 && kernel_isa_best() <= 2);
    CHECK_TEXT(kernel_isa_name(0), "baseline");
    CHECK_TEXT(kernel_isa_name(1), "avx2");
    CHECK_TEXT(kernel_isa_name(2), "avx512");
    CHECK_TEXT(kernel_isa_name(3), "unknown");
    CHECK_TEXT(kernel_isa_name(-1), "unknown");
}

static double memory_mib(const char *name, int64_t private_bytes, int64_t last_bytes)
{
    struct kernel_caches caches = {.private_bytes = private_bytes, .last_bytes = last_bytes};
    return (double)kernel_find(name)->memory_bytes(&caches) / MIB;
}

static void memory_follows_the_caches(void)
{
    CHECK(memory_mib("gemm", MIB, 64 * MIB) < 0.1);
    CHECK_NEAR(memory_mib("triad", 0, 0), 16, 0.02);
    CHECK_NEAR(memory_mib("triad", MIB, 32 * MIB), 128, 0.02);
    CHECK_NEAR(memory_mib("stencil", 0, 0), 0.5, 0.02);
    CHECK_NEAR(memory_mib("stencil", MIB, 2 * MIB), 2, 0.02);
    CHECK_NEAR(memory_mib("stencil", MIB, 6 * MIB), 3, 0.02);
    CHECK_NEAR(memory_mib("stencil", MIB, 32 * MIB), 4, 0.02);
}

VARIANT_TEST(check_passes_around_the_end_of_a_pass)
{
    const int64_t steps[] = {0, 1, state->positions - 2, 1, 1};
    for (size_t i = 0; i < sizeof steps / sizeof steps[0]; i++) {
        kernel->run(state, steps[i]);
        CHECK(kernel->check(state));
    }
}

VARIANT_TEST(check_passes_through_a_whole_period)
{
    for (int i = 0; i < 3; i++) {
        kernel->run(state, state->positions * (SWEEP_PERIOD / 3 + 1) + 1);
        CHECK(kernel->check(state));
    }
}

VARIANT_TEST(random_chunks_equal_one_baseline_call)
{
    uint64_t seed = 1;
    int64_t total = 0;
    for (int round = 0; round < 5; round++) {
        for (int chunk = 0; chunk < 40; chunk++) {
            int64_t units = draw(&seed, draw(&seed, 8) ? 40 : 2 * state->positions);
            kernel->run(state, units);
            total += units;
        }
        CHECK(kernel->check(state));
    }
    struct sweep *whole = create(kernel, 0);
    kernel->run(whole, total);
    size_t array_bytes = (size_t)kernel->memory_bytes(&small) - sizeof *state;
    CHECK(memcmp((const char *)(state + 1), (const char *)(whole + 1), array_bytes) == 0);
    free(whole);
}

VARIANT_TEST(check_sees_a_wrong_value_anywhere)
{
    enum { PLACES = 8 };
    double *values = (double *)(state + 1);
    int64_t count = (kernel->memory_bytes(&small) - (int64_t)sizeof *state) / 8;
    kernel->run(state, state->positions + 5);
    for (int place = 0; place <= PLACES; place++) {
        double *value = &values[(count - 1) * place / PLACES];
        *value += 1;
        CHECK(!kernel->check(state));
        *value -= 1;
    }
    CHECK(kernel->check(state));
}

VARIANT_TEST(check_sees_a_skipped_unit)
{
    kernel->run(state, state->positions + 5);
    state->units_done++;
    kernel->run(state, 3);
    CHECK(!kernel->check(state));
}

static void the_option_names_every_kernel(void)
{
    char names[200] = "";
    for (size_t i = 0; kernel_at(i); i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "|%s", kernel_at(i)->name);
    CHECK_TEXT(names + 1, KERNEL_NAMES);
}

int main(void)
{
    RUN(the_option_names_every_kernel);
    RUN(table_finds_kernels_by_name);
    RUN(instruction_sets_have_names);
    RUN(memory_follows_the_caches);
    RUN(check_passes_around_the_end_of_a_pass);
    RUN(check_passes_through_a_whole_period);
    RUN(random_chunks_equal_one_baseline_call);
    RUN(check_sees_a_wrong_value_anywhere);
    RUN(check_sees_a_skipped_unit);
    return check_done();
}
