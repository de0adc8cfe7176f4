#include "comm/engine.h"

#include "analysis/stats.h"
#include "comm/ledger.h"
#include "comm/payload.h"
#include "comm/visit.h"
#include "node/memory.h"

#include <stdlib.h>
#include <sys/param.h>

/* Of the memory that is free, leaving the rest to the system. */
#define BUDGET_SHARE 0.8

/* A visit is a dozen samples at most; the rest is margin. */
#define WATCHDOG_SAMPLES 50

/* Touching and checking buffers is allowed a second for this many bytes. */
#define WATCHDOG_BYTES_PER_NS 0.05

struct engine {
    const struct settings *settings;
    const struct team_plan *plan;
    struct run *run;
    struct sampler sampler;
    struct arena arena;
    struct ledger ledger;
};

static void set_budget(struct engine *engine)
{
    const struct world *world = engine->sampler.world;
    const struct team_plan *plan = engine->plan;
    struct arena *arena = &engine->arena;
    int64_t node_bytes =
        world->node_rank == 0 ? (int64_t)(BUDGET_SHARE * (double)memory_node_bytes("")) : 0;
    MPI_Bcast(&node_bytes, 1, MPI_INT64_T, 0, world->node);
    arena->node_budget_bytes =
        engine->settings->max_memory_bytes ? engine->settings->max_memory_bytes : node_bytes;
    arena->process_budget_bytes = (int64_t)(BUDGET_SHARE * (double)memory_process_bytes());
    if (engine->settings->cold)
        arena->cold_bytes =
            2 * topology_caches(plan->topology, plan->placement->cpus[0], &plan->busy).last_bytes;
}

static void keep_sync(struct engine *engine, struct sync sync)
{
    if (engine->sampler.world->rank == 0)
        *LIST_ADD(engine->run->syncs) = sync;
}

static void release(struct engine *engine)
{
    progress_stop(engine->sampler.progress);
    exchange_close(&engine->sampler.exchange);
    watchdog_stop(&engine->sampler.watchdog);
    exchange_release_arena(&engine->arena);
    ledger_release(&engine->ledger);
    free(engine);
}

struct engine *engine_start(const struct world *world, const struct settings *settings,
                            struct team *team, const struct team_plan *plan, struct run *run,
                            int64_t origin_ns, struct error *error)
{
    struct engine *engine = NEW(struct engine, 1);
    engine->settings = settings;
    engine->plan = plan;
    engine->run = run;
    engine->ledger = (struct ledger){.world = world, .run = run, .cpu = plan->placement->cpus[0]};
    struct sampler *sampler = &engine->sampler;
    sampler->world = world;
    sampler->team = team;
    sampler->poll_ns =
        settings->progress.mode == PROGRESS_POLL ? settings->progress.interval_ns : 0;
    sampler->steps = settings->loop;
    sampler->yields = plan->yield;
    bool ready = team_load(team, kernel_find(settings->kernel), error) &&
                 watchdog_start(&sampler->watchdog, world->rank, error) &&
                 (settings->progress.mode != PROGRESS_THREAD ||
                  (sampler->progress = progress_start(&sampler->exchange, plan, error)));
    if (!world_agree(world, ready, error)) {
        release(engine);
        return NULL;
    }
    int64_t crowded = plan->yield;
    world_max(world, &crowded, 1);
    sampler->crowded = crowded;
    set_budget(engine);
    keep_sync(engine, global_clock_start(&sampler->clock, world, origin_ns));
    return engine;
}

static void open_series(struct engine *engine, const struct command *command, struct reply *reply)
{
    struct exchange *exchange = &engine->sampler.exchange;
    const struct collective *collective =
        collective_find(engine->run->series.at[command->series].collective);
    exchange_close(exchange);
    exchange_open(exchange, engine->sampler.world, collective, engine->settings, &engine->arena);
    team_forget_usage(engine->sampler.team);
    reply->element_bytes = collective->traits & NO_DATA ? 0 : exchange->shape.element_bytes;
}

static int64_t time_setup(struct sampler *sampler)
{
    double times[5];
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        sampler_agree(sampler);
        int64_t ns = exchange_initiate(&sampler->exchange);
        world_max(sampler->world, &ns, 1);
        times[i] = (double)ns;
    }
    return (int64_t)stats_median(times, COUNT_OF(times));
}

static bool check_size(struct engine *engine, const struct command *command, struct reply *reply,
                       struct error *error)
{
    struct sampler *sampler = &engine->sampler;
    watchdog_mark(&sampler->watchdog, true);
    exchange_select(&sampler->exchange, command->bytes, command->turn);
    if (engine->settings->persistent)
        reply->setup_ns = time_setup(sampler);
    bool right = engine->settings->no_check || payload_check(&sampler->exchange, error);
    watchdog_mark(&sampler->watchdog, false);
    return world_agree(sampler->world, right, error);
}

static void take_samples(struct engine *engine, const struct command *command, struct reply *reply)
{
    struct sampler *sampler = &engine->sampler;
    watchdog_mark(&sampler->watchdog, true);
    if (command->action != ACTION_TIME_COMP)
        exchange_select(&sampler->exchange, command->bytes, command->turn);
    watchdog_mark(&sampler->watchdog, false);
    if (sampler->agreed_ns >= sampler->clock.due_ns)
        keep_sync(engine, global_clock_refresh(&sampler->clock));
    visit_take(sampler, command, reply,
               command->action == ACTION_VISIT ? ledger_tally(&engine->ledger, command->cell)
                                               : NULL);
}

static bool carry_out(struct engine *engine, const struct command *command, struct reply *reply,
                      struct error *error)
{
    struct sampler *sampler = &engine->sampler;
    switch (command->action) {
    case ACTION_OPEN:
        open_series(engine, command, reply);
        return true;
    case ACTION_WEIGH:
    case ACTION_FIT:
        reply->refusal = exchange_fit(&sampler->exchange, command->bytes,
                                      command->action == ACTION_FIT, &reply->moved_bytes);
        return true;
    case ACTION_CHECK:
        return check_size(engine, command, reply, error);
    case ACTION_TIME_COMM:
    case ACTION_TIME_COMP:
    case ACTION_VISIT:
        take_samples(engine, command, reply);
        return true;
    case ACTION_TALLY:
        ledger_gather_tallies(&engine->ledger);
        return true;
    case ACTION_READ:
        ledger_gather_readings(&engine->ledger, command->series,
                               global_clock_now_ns(&sampler->clock));
        return true;
    default:
        return world_agree(sampler->world, team_check(sampler->team, error), error);
    }
}

static void arm(struct engine *engine, const struct command *command)
{
    double memory_ns = command->action == ACTION_FIT || command->action == ACTION_CHECK
                           ? MIN((double)command->bytes * engine->sampler.world->ranks *
                                     (double)engine->settings->communicators,
                                 (double)engine->arena.node_budget_bytes) /
                                 WATCHDOG_BYTES_PER_NS
                           : 0;
    double limit_ns = (double)engine->settings->watchdog_ns +
                      WATCHDOG_SAMPLES * (double)engine->settings->loop *
                          (double)(command->comm_ns + command->comp_ns) +
                      memory_ns;
    watchdog_arm(&engine->sampler.watchdog, engine->run->series.at[command->series].collective,
                 command->bytes, (int64_t)MIN(limit_ns, 1e18));
}

/* Between commands the watchdog is off: rank 0 may be waiting for a slow file system. */
static bool take_command(struct engine *engine, struct command *command, struct reply *reply,
                         struct error *error)
{
    MPI_Bcast(command, sizeof *command / sizeof(int64_t), MPI_INT64_T, 0,
              engine->sampler.world->control);
    if (command->action == ACTION_QUIT)
        return true;
    arm(engine, command);
    bool done = carry_out(engine, command, reply, error);
    watchdog_arm(&engine->sampler.watchdog, "", 0, 0);
    return done;
}

static bool execute(void *machine, const struct command *command, struct reply *reply,
                    struct error *error)
{
    struct command copy = *command;
    return take_command(machine, &copy, reply, error);
}

static int64_t now_ns(void *machine)
{
    return global_clock_now_ns(&((struct engine *)machine)->sampler.clock);
}

struct executor engine_executor(struct engine *engine)
{
    return (struct executor){.machine = engine, .execute = execute, .now_ns = now_ns};
}

void engine_finish(struct engine *engine)
{
    struct command command = {.action = ACTION_QUIT};
    struct error told_to_rank_0;
    do
        take_command(engine, &command, &(struct reply){0}, &told_to_rank_0);
    while (command.action != ACTION_QUIT);
    release(engine);
}
