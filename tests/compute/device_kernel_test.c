/* Every kernel on the first device. Nothing here is timed. */
#include "base/random.h"
#include "check.h"
#include "compute/device.h"
#include "compute/device_kernels.h"
#include "compute/kernel_sweep.h"

static void for_every_kernel(void (*test)(const struct kernel *, struct sweep *))
{
    for (size_t i = 0; kernel_at(i); i++) {
        const struct kernel *kernel = device_kernel_find(kernel_at(i)->name);
        CHECK(kernel->on_device && kernel->unit_amount == kernel_at(i)->unit_amount);
        void *state = kernel->create(&(struct kernel_caches){0}, 0);
        CHECK(state && kernel->check(state));
        if (state) {
            test(kernel, state);
            kernel->destroy(state);
        }
    }
}

static void run_at_random(const struct kernel *kernel, struct sweep *state)
{
    struct random random = {7};
    for (int i = 0; i < 12; i++) {
        kernel->run(state, (int64_t)random_below(&random, 1 + (state->positions << 2 >> i)));
        CHECK(kernel->check(state));
    }
    CHECK(state->units_done > 2 * state->positions);
}

static void any_amount_of_work_checks_out(void)
{
    for_every_kernel(run_at_random);
}

static void claim_one_more(const struct kernel *kernel, struct sweep *state)
{
    kernel->run(state, state->positions + 5);
    state->units_done++;
    CHECK(!kernel->check(state));
}

static void one_missing_unit_is_caught(void)
{
    for_every_kernel(claim_one_more);
}

int main(void)
{
    struct error error;
    if (!device_count(&(int){0}, &error) || !device_open(0, &(int64_t){0}, &error)) {
        printf(getenv("CI") ? "Bail out! %s\n" : "1..0 # SKIP %s\n", error.message);
        return 0;
    }
    RUN(any_amount_of_work_checks_out);
    RUN(one_missing_unit_is_caught);
    return check_done();
}
