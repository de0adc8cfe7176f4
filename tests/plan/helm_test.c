#include "check.h"
#include "fixture.h"
#include "plan/helm.h"

static struct helm fresh(void)
{
    return (struct helm){.target_ns = 1000, .first = 4000, .step = 4};
}

static int64_t look_after(struct helm *helm, int samples, int64_t ns)
{
    while (samples-- > 0)
        helm_note(helm, ns);
    return helm_look(helm);
}

static void only_a_plain_miss_moves_it(void)
{
    struct helm helm = fresh();
    CHECK(look_after(&helm, 3, 2000) == 4000);
    CHECK(look_after(&helm, 9, 1040) == 4000);
    look_after(&helm, 2, 990);
    CHECK(look_after(&helm, 7, 1500) == 4000);
    /* 4000 x (1 / 1.5)^0.8 */
    CHECK(look_after(&helm, 1, 1500) == 2892);
}

static void it_stays_within_a_factor_of_four(void)
{
    struct helm up = fresh(), down = fresh();
    CHECK(look_after(&up, 9, 1) == 8000);
    for (int look = 0; look < 20; look++) {
        look_after(&up, 9, 1);
        look_after(&down, 9, 100000);
    }
    CHECK(helm_amount(&up) == 16000 && helm_amount(&down) == 1000);
}

static void a_move_over_a_jump_is_taken_back_and_tried_ever_more_rarely(void)
{
    struct helm helm = fresh();
    int beyond = 0;
    for (int look = 0; look < 100; look++)
        beyond += look_after(&helm, 9, helm_amount(&helm) > 4000 ? 1500 : 850) > 4000;
    CHECK(beyond == 3 && helm_amount(&helm) == 4000);
}

static void it_settles_on_any_smooth_curve(void)
{
    struct random random = {3};
    for (int trial = 0; trial < 1000; trial++) {
        struct helm helm = fresh();
        double power = 0.7 + fixture_uniform(&random),
               ns = 1000 * pow(4, fixture_uniform(&random) - 0.5), factor = 1;
        for (int look = 0; look < 6; look++)
            factor = pow((double)look_after(&helm, 9, llround(ns * factor)) / 4000, power);
        CHECK_NEAR(ns * factor, 1000, 55);
    }
}

int main(void)
{
    RUN(only_a_plain_miss_moves_it);
    RUN(it_stays_within_a_factor_of_four);
    RUN(a_move_over_a_jump_is_taken_back_and_tried_ever_more_rarely);
    RUN(it_settles_on_any_smooth_curve);
    return check_done();
}
