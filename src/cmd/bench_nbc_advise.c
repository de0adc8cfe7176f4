/* bench_nbc_advise: tries each remedy through the user's launcher, and says which one to use. */
#include "base/clock.h"
#include "cmd/launches.h"
#include "cmd/program.h"
#include "cmd/run_options.h"
#include "data/store.h"
#include "node/process.h"
#include "report/ranking.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define DEFAULT_LIMIT_NS (100 * SECOND)
#define MEASURE_MIN_NS (700 * MS)
#define PILOT_SHARE 8 /* the first launch may take one part in this many of the time */

struct advisor {
    const char *output;
    struct words tries;
    int64_t passes, limit_ns;
    bool dry_run;

    int64_t end_ns;
    int64_t launcher_ns; /* what a launch takes beyond the program's own time */
    int64_t startup_ns;  /* the part of that time before it can measure */
    struct circumstances circumstances;
    struct launch_plan plan;
    struct recipe recipes[TRIAL_REMEDIES_MAX];
    struct trial trial;
    struct store store;
    struct record_cursor cursor;
};

#define AT(type, member) OPTION_##type, .offset = offsetof(struct advisor, member)

static const struct option_row options[] = {
    {"output", 'o', "NAME", "write NAME_advice.dat, and raw files in NAME_advice/ (out)",
     AT(TEXT, output)},
    {"try", 0, "NAME=VALUE", "also try this setting; repeat it, or quote several as one",
     AT(TEXTS, tries)},
    {"launches", 0, "N", "of each remedy (5)", AT(COUNT, passes), .least = 2,
     .most = TRIAL_PASSES_MAX},
    {"time-limit", 0, "DURATION", "cap on all the launches together (100s)",
     AT(DURATION, limit_ns)},
    {"dry-run", 0, NULL, "print the commands, and launch nothing", AT(FLAG, dry_run)},
    {0},
};

static const struct program program = {
    .name = "bench_nbc_advise",
    .usage = "Usage: bench_nbc_advise -C COLLECTIVE [OPTIONS] -- LAUNCHER...\n"
             "Tries blocking, polling, persistent requests, progress threads and your own settings "
             "on the\n"
             "same work, and says which is fastest. Other options, such as -m, go to bench_nbc.\n"
             "Example: bench_nbc_advise -C iallreduce -- mpiexec -n 2\n\n",
    .options = options,
};

static bool check_request(const struct advisor *advisor, const struct arguments *arguments,
                          struct error *error)
{
    const struct settings *settings = &advisor->plan.settings;
    if (!arguments->rest || !arguments->rest[0] || arguments->operands.list.count)
        return error_usage(
            error,
            "the launcher must follow --, as in bench_nbc_advise -C iallreduce -- mpiexec -n 2.");
    if (settings->progress.mode != PROGRESS_NONE || settings->persistent || settings->spare_core)
        return error_usage(error, "--progress, --persistent and --spare-core are among the "
                                  "remedies that are tried. Leave them out.");
    if (settings->resume || settings->show_placement || settings->list)
        return error_usage(error, "--resume, --show-placement and --list belong to bench_nbc. Give "
                                  "them to that program.");
    return true;
}

static bool list_remedies(struct advisor *advisor, struct error *error)
{
    if (!remedies_list(&advisor->circumstances, &advisor->tries, &advisor->trial, advisor->recipes,
                       error))
        return false;
    int64_t share_ns = advisor->limit_ns / (advisor->trial.remedies.count * advisor->passes + 2);
    /* Where MPI is slow to start, fewer launches are better than launches that measure nothing. */
    advisor->plan.measure_ns =
        MAX(MEASURE_MIN_NS + 3 * advisor->startup_ns / 2, share_ns - advisor->launcher_ns);
    return true;
}

static const char *launch_name(struct advisor *advisor, int64_t remedy, int64_t pass)
{
    char *name = text_format(&advisor->plan.pool, "%s_%" PRId64,
                             advisor->trial.remedies.at[remedy].name, pass + 1);
    char *colon = strchr(name, ':');
    if (colon)
        *colon = '-';
    return name;
}

static const char *raw_path(struct advisor *advisor, const char *name)
{
    return text_format(&advisor->plan.pool, "%s/%s_raw.dat", advisor->plan.folder, name);
}

static void print_commands(struct advisor *advisor)
{
    printf("# The first command sets the sizes and the work. Each remedy is launched %" PRId64
           " times, in turn.\n"
           "# Those with --spare-core are left out if a rank has only one core.\n",
           advisor->passes);
    LIST_EACH (remedy, advisor->trial.remedies) {
        const char *name = launch_name(advisor, remedy->index, 0);
        struct words command =
            launches_command(&advisor->plan, &advisor->recipes[remedy->index], name, 0);
        printf("%s\n", text_shell_line(&advisor->plan.pool, command.list.at));
        free(command.list.at);
        advisor->plan.pilot = advisor->plan.pilot ? advisor->plan.pilot : raw_path(advisor, name);
    }
}

/* An earlier folder keeps its name, since the earlier advice file points into it. */
static bool make_folder(struct advisor *advisor, struct error *error)
{
    struct launch_plan *plan = &advisor->plan;
    for (int n = 1; mkdir(plan->folder, 0777) != 0; n++) {
        if (errno != EEXIST)
            return error_set(error, "cannot make the folder %s: %s. Name another output with -o.",
                             plan->folder, strerror(errno));
        plan->folder = text_format(&plan->pool, "%s_advice.%d", advisor->output, n);
    }
    return true;
}

static bool save_launch(struct advisor *advisor, int64_t remedy, int64_t pass, const char *failure,
                        struct error *error)
{
    struct pool *pool = &advisor->plan.pool;
    const char *folder = basename(text_format(pool, "%s", advisor->plan.folder));
    const char *file =
        text_format(pool, "%s/%s_raw.dat", folder, launch_name(advisor, remedy, pass));
    *LIST_ADD(advisor->trial.launches) =
        (struct launch){remedy, pass, file, text_clean(text_format(pool, "%s", failure)), "ended"};
    record_write(&trial_format, advisor->store.file, &advisor->trial, &advisor->cursor);
    return store_flush(&advisor->store, error);
}

/* What a launch's file shows. */
struct inspection {
    const char *failure; /* "" when nothing is wrong */
    bool spare;
    int64_t startup_ns, length_ns;
};

static struct inspection inspect(struct advisor *advisor, const char *name)
{
    const char *path = raw_path(advisor, name);
    struct inspection seen = {.failure = "", .spare = true};
    struct run run;
    struct error error;
    if (!run_read(path, &run, &error))
        seen.failure = text_format(&advisor->plan.pool,
                                   "it left no readable %s. Rank 0 must share this folder.", path);
    else if (run.visits.count == 0)
        seen.failure = "it measured nothing in its share of the time. Raise --time-limit, or ask "
                       "for smaller sizes.";
    else
        seen.length_ns = run.marks.at[run.marks.count - 1].time_ns;
    if (run.phases.count > 1)
        seen.startup_ns = run.phases.at[1].time_ns;
    LIST_EACH (rank, run.ranks)
        seen.spare &= rank->threads > 1;
    run_release(&run);
    return seen;
}

/* The first launch finds the sizes and the work, and shows the placement. */
static bool launch_pilot(struct advisor *advisor, struct error *error)
{
    const char *name = launch_name(advisor, 0, 0), *failure = "";
    int64_t start_ns = clock_now_ns();
    advisor->plan.measure_ns = MAX(2 * advisor->plan.measure_ns, advisor->limit_ns / PILOT_SHARE);
    fprintf(stderr, "plain: finding sizes and work\n");
    int status = launches_run(&advisor->plan, advisor->recipes, name, 0, advisor->end_ns - start_ns,
                              &failure);
    struct inspection seen =
        status == 0 ? inspect(advisor, name) : (struct inspection){.failure = failure};
    if (*seen.failure)
        return (status == STATUS_USAGE ? error_usage : error_set)(
            error, "the first launch failed: %s", seen.failure);
    advisor->circumstances.spare = seen.spare;
    advisor->startup_ns = seen.startup_ns;
    advisor->launcher_ns = clock_now_ns() - start_ns - seen.length_ns;
    advisor->plan.pilot = raw_path(advisor, name);

    return list_remedies(advisor, error) && save_launch(advisor, 0, 0, "", error) &&
           store_publish(&advisor->store, error);
}

/* Remedies take turns, from another starting point in each pass, so that drift hits all alike. */
static bool launch_passes(struct advisor *advisor, struct error *error)
{
    int64_t count = advisor->trial.remedies.count, total = count * advisor->passes,
            last_ns = advisor->plan.measure_ns;
    int64_t hang_ns = 2 * (advisor->plan.measure_ns + advisor->launcher_ns) + 5 * SECOND;
    int failures[TRIAL_REMEDIES_MAX] = {0};
    for (int64_t turn = 1; turn < total; turn++) {
        int64_t pass = turn / count, remedy = (turn + pass) % count, start_ns = clock_now_ns(),
                left_ns = advisor->end_ns - start_ns;
        if (left_ns < last_ns + last_ns / 4)
            break;
        if (failures[remedy] >= 2)
            continue;
        const char *name = launch_name(advisor, remedy, pass), *failure = "";
        fprintf(stderr, "%s: launch %" PRId64 " of %" PRId64 ", about %" PRId64 " s left\n",
                advisor->trial.remedies.at[remedy].name, turn + 1, total,
                MIN(left_ns, (total - turn) * last_ns) / SECOND + 1);
        int status = launches_run(&advisor->plan, &advisor->recipes[remedy], name, pass,
                                  MIN(hang_ns, left_ns), &failure);
        if (status == PROCESS_INTERRUPTED)
            return error_set(error, "interrupted. For the advice so far: bench_nbc_report %s",
                             advisor->store.path);
        if (status == PROCESS_OVERDUE && left_ns < hang_ns)
            break;
        if (status == 0) {
            failure = inspect(advisor, name).failure;
            last_ns = clock_now_ns() - start_ns;
        }
        /* A hang costs too much to risk again. */
        failures[remedy] += status == PROCESS_OVERDUE ? 2 : *failure != '\0';
        if (!save_launch(advisor, remedy, pass, failure, error))
            return false;
    }
    return true;
}

static bool print_advice(const char *path, struct error *error)
{
    struct ranking ranking;
    bool read = ranking_read(path, &ranking, error);
    if (read)
        ranking_print_summary(stdout, &ranking);
    ranking_release(&ranking);
    return read;
}

static bool advise(struct advisor *advisor, struct error *error)
{
    struct launch_plan *plan = &advisor->plan;
    char *self = realpath("/proc/self/exe", NULL);
    plan->program = text_format(&plan->pool, "%s/bench_nbc", self ? dirname(self) : ".");
    free(self);
    plan->folder = text_format(&plan->pool, "%s_advice", advisor->output);
    advisor->end_ns = clock_now_ns() + advisor->limit_ns;
    if (!launches_ask(plan, &advisor->circumstances, error) || !list_remedies(advisor, error))
        return false;
    if (advisor->dry_run) {
        print_commands(advisor);
        return true;
    }
    const char *path = text_format(&plan->pool, "%s_advice.dat", advisor->output);
    return store_create(&advisor->store, path, error) && make_folder(advisor, error) &&
           launch_pilot(advisor, error) && launch_passes(advisor, error) &&
           print_advice(path, error);
}

int main(int argc, char **argv)
{
    (void)argc;
    struct advisor advisor = {.output = "out",
                              .passes = 5,
                              .limit_ns = DEFAULT_LIMIT_NS,
                              .circumstances.spare = true,
                              .plan.settings = settings_defaults()};
    struct error error, later;
    struct arguments arguments;
    bool ok = options_parse((struct option_set){options, &advisor},
                            (struct option_set){run_options, &advisor.plan.settings}, argv,
                            &arguments, &error);
    advisor.plan.launcher = arguments.rest;
    advisor.plan.passed = &arguments.passed;
    ok = ok && (program_informs(&program, &arguments) ||
                (check_request(&advisor, &arguments, &error) && advise(&advisor, &error)));
    ok &= store_close(&advisor.store, ok ? &error : &later);
    trial_release(&advisor.trial);
    text_release(&advisor.plan.pool);
    free(advisor.tries.list.at);
    options_release(&arguments);
    return program_end(&program, ok, &error);
}
