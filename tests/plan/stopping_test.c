#include "check.h"
#include "fixture.h"
#include "plan/stopping.h"

/* A cell whose visits have, by turns, an overhead ratio of 1 - scatter and 1 + scatter. */
static struct cell_precision assessed(double comm, double comp, double scatter, int count,
                                      double clock_us)
{
    static struct visit visits[STOPPING_VISITS_MAX];
    for (int i = 0; i < count; i++)
        visits[i] = fixture_visit(i, comm, comp, 1 + (2 * i < count ? scatter : -scatter));
    struct cell_precision cell = {.imbalance = fmax(comm / comp, comp / comm)};
    stopping_assess(&cell, visits, count, clock_us, 0.05);
    return cell;
}

static void a_cell_needs_visits_then_a_verdict_then_precision(void)
{
    CHECK(assessed(1e6, 1e6, 0, 5, 0).need == NEED_VISITS);
    CHECK(assessed(1e6, 1e6, 0.3, 6, 0).need == NEED_VERDICT);
    CHECK(assessed(1e6, 1e6, 0.2, 6, 0).need == NEED_PRECISION);
    CHECK(assessed(1e6, 1e6, 0.04, 22, 0).need == NEED_PRECISION);
    CHECK(assessed(1e6, 1e6, 0.04, 24, 0).need == NEED_NOTHING);
    CHECK(assessed(1e6, 1e6, 0.3, STOPPING_VISITS_MAX, 0).need == NEED_NOTHING);
    CHECK_NEAR(assessed(1e6, 1e6, 0.5, 6, 0).visits_needed, 53, 1);
}

/* The interval is 0.3 to 1.7: over half may have been hidden. */
static void a_cell_that_tells_nothing_needs_a_bound_before_a_verdict(void)
{
    struct cell_precision open = assessed(1e6, 1e6, 0.7, 6, 0);
    CHECK(open.need == NEED_BOUND);
    /* A half-width of 0.5 bounds it, where a verdict would take 0.25 and four times the visits. */
    CHECK_NEAR(open.visits_needed, 26, 1);
    CHECK(assessed(1e6, 1e6, 0.45, 6, 0).need == NEED_VERDICT);
}

static void it_stops_on_the_interval_that_is_printed(void)
{
    CHECK(assessed(1e6, 1e6, 0.04, 24, 20).need == NEED_PRECISION);
    CHECK(assessed(1e6, 1e6, 0.2, 6, 100).need == NEED_VERDICT);
    /* No number of visits would make up for this clock. */
    CHECK(assessed(1e6, 1e6, 0.04, 24, 500).need == NEED_NOTHING);
}

static void a_long_transfer_with_little_at_stake_gets_few_visits(void)
{
    CHECK(assessed(10e6, 1e6, 3, 2, 0).need == NEED_VERDICT &&
          assessed(10e6, 1e6, 3, 2, 0).little_at_stake);
    CHECK(assessed(8e6, 1e6, 3, 2, 0).need == NEED_VISITS);
    CHECK(assessed(1e6, 10e6, 0.9, 2, 0).need == NEED_VISITS);
}

static struct cell_precision cell_of(enum cell_need need, int64_t visits, double needed,
                                     double comm, double comp)
{
    return (struct cell_precision){.need = need,
                                   .visits = visits,
                                   .visits_needed = needed,
                                   .comm_ns = comm,
                                   .comp_ns = comp,
                                   .visit_ns = 1e6,
                                   .imbalance = fmax(comm / comp, comp / comm)};
}

/* Which of two cells are wanted: 1 for the first, 2 for the second, 3 for both. */
static int chosen(struct cell_precision first, struct cell_precision second, double left_ns)
{
    stopping_choose((struct cell_precision *[]){&first, &second}, 2, left_ns, 20e6);
    return first.wanted + 2 * second.wanted;
}

static void the_most_urgent_need_goes_first(void)
{
    struct cell_precision young = cell_of(NEED_VISITS, 3, 6, 1, 1),
                          open = cell_of(NEED_VERDICT, 6, 9, 1, 1),
                          wide = cell_of(NEED_PRECISION, 6, 9, 1, 1),
                          done = cell_of(NEED_NOTHING, 6, 6, 1, 1);
    CHECK(chosen(young, open, 0) == 1 && chosen(open, wide, 1e9) == 1 &&
          chosen(wide, done, 1e9) == 1);
    CHECK(chosen(open, cell_of(NEED_BOUND, 6, 9, 4, 1), 1e9) == 2);
    CHECK(chosen(open, done, 10e6) == 1 && chosen(wide, done, 10e6) == 0);
}

static void cells_share_the_time(void)
{
    struct cell_precision cell = cell_of(NEED_VERDICT, 9, 12, 1, 4);
    CHECK(chosen(cell, cell_of(NEED_VERDICT, 12, 14, 1, 4), 1e9) == 3);
    CHECK(chosen(cell, cell_of(NEED_VERDICT, 15, 20, 1, 4), 1e9) == 1);
    CHECK(chosen(cell, cell_of(NEED_VERDICT, 9, 12, 4, 1), 1e9) == 1);
    CHECK(chosen(cell_of(NEED_PRECISION, 9, 12, 1, 4), cell_of(NEED_PRECISION, 9, 12, 1, 1), 1e9) ==
          2);
}

static void a_hopeless_cell_is_given_up(void)
{
    struct cell_precision done = cell_of(NEED_NOTHING, 6, 6, 1, 1),
                          cell = cell_of(NEED_VERDICT, 6, 300, 1, 16);
    cell.little_at_stake = true;
    CHECK(chosen(cell, done, 100e6) == 1 && chosen(cell, done, 50e6) == 0);
    cell.comm_ns = 256;
    CHECK(chosen(cell, done, 100e6) == 0);
}

static void a_time_limit_keeps_the_cells_nearest_the_diagonal(void)
{
    struct cell_precision far = cell_of(NEED_VISITS, 0, 6, 8, 1),
                          near = cell_of(NEED_VISITS, 0, 6, 1, 1), *cells[] = {&far, &near};
    CHECK(stopping_coarsen(cells, 2, 12e6) == 2);
    CHECK(stopping_coarsen(cells, 2, 11e6) == 1 && near.wanted);
    CHECK(stopping_coarsen(cells, 2, 2e6) == 1 && stopping_coarsen(cells, 2, 1e5) == 0);
}

int main(void)
{
    RUN(a_cell_needs_visits_then_a_verdict_then_precision);
    RUN(a_cell_that_tells_nothing_needs_a_bound_before_a_verdict);
    RUN(it_stops_on_the_interval_that_is_printed);
    RUN(a_long_transfer_with_little_at_stake_gets_few_visits);
    RUN(the_most_urgent_need_goes_first);
    RUN(cells_share_the_time);
    RUN(a_hopeless_cell_is_given_up);
    RUN(a_time_limit_keeps_the_cells_nearest_the_diagonal);
    return check_done();
}
