#include "compute/calibrate_devices.h"

#include "analysis/stats.h"
#include "base/clock.h"
#include "compute/device.h"
#include "compute/device_kernels.h"

#include <sys/param.h>

/* A piece lasts at least this long, and this many launches, so that the launch is little of it. */
#define PIECE_NS (2 * MS)
#define PIECE_LAUNCHES 20

enum { PIECES = 15 };

struct turn {
    const struct kernel *kernel;
    struct device_rate rate;
    struct calibration *calibration;
    bool ok;
    struct error *error;
};

static int64_t time_piece(const struct turn *turn, void *state, int64_t units)
{
    int64_t start_ns = clock_now_ns();
    turn->kernel->run(state, units);
    return MAX(1, clock_now_ns() - start_ns - turn->rate.launch_ns);
}

static void time_job(int thread, void *state, void *context)
{
    (void)thread;
    struct turn *turn = context;
    int64_t units = 1, piece_ns = MAX(PIECE_NS, PIECE_LAUNCHES * turn->rate.launch_ns);
    /* Twice, so that loading the code, or a hiccup, does not end the search. */
    for (int pass = 0; pass < 2; pass++)
        while (time_piece(turn, state, units) < piece_ns)
            units *= 2;
    double times[PIECES];
    for (int i = 0; i < PIECES; i++)
        times[i] = (double)time_piece(turn, state, units) / (double)units;
    turn->rate.kernel = turn->kernel->name;
    turn->rate.unit_ns = stats_median(times, PIECES);
    turn->rate.spread = stats_spread(times, PIECES);
    *LIST_ADD(turn->calibration->device_rates) = turn->rate;
}

static void lead_team(struct team *team, void *context)
{
    struct turn *turn = context;
    for (size_t i = 0; turn->ok && kernel_at(i); i++) {
        turn->kernel = device_kernel_find(kernel_at(i)->name);
        turn->ok = team_load(team, turn->kernel, turn->error);
        if (turn->ok)
            team_each(team, time_job, turn);
        turn->ok = turn->ok && team_check(team, turn->error);
    }
}

bool calibrate_devices(const struct team_plan *plan, struct calibration *calibration,
                       struct error *error)
{
    int count;
    struct turn turn = {.calibration = calibration, .error = error};
    turn.ok = device_count(&count, error);
    for (int device = 0; turn.ok && device < count; device++) {
        turn.rate.device = device;
        turn.ok = device_open(device, &turn.rate.launch_ns, error);
        if (turn.ok)
            team_run(plan, lead_team, &turn);
    }
    return turn.ok;
}
