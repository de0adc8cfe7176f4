#include "advise/advisor.h"

#include "advise/process.h"
#include "base/clock.h"
#include "base/installed.h"
#include "report/advice_report.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define MEASURE_MIN_NS (700 * MS)
#define PILOT_SHARE 8 /* the first launch may take one part in this many of the time */

static bool list_variants(struct advisor *advisor, struct error *error)
{
    if (!variants_list(&advisor->capabilities, &advisor->tries, &advisor->tried,
                       advisor->variant_options, error))
        return false;
    int64_t share_ns = advisor->limit_ns / (advisor->tried.variants.count * advisor->passes + 2);
    /* Where MPI is slow to start, fewer launches are better than launches that measure nothing. */
    advisor->plan.measure_ns =
        MAX(MEASURE_MIN_NS + 3 * advisor->startup_ns / 2, share_ns - advisor->launcher_ns);
    return true;
}

static const char *launch_name(struct advisor *advisor, int64_t variant, int64_t pass)
{
    char *name = text_format(&advisor->plan.pool, "%s_%" PRId64,
                             advisor->tried.variants.at[variant].name, pass + 1);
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
    LIST_EACH (variant, advisor->tried.variants) {
        const char *name = launch_name(advisor, variant->index, 0);
        struct words command =
            launch_command(&advisor->plan, &advisor->variant_options[variant->index], name, 0);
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

static bool save_launch(struct advisor *advisor, int64_t variant, int64_t pass, const char *failure,
                        struct error *error)
{
    struct pool *pool = &advisor->plan.pool;
    const char *folder = basename(text_format(pool, "%s", advisor->plan.folder));
    const char *file =
        text_format(pool, "%s/%s_raw.dat", folder, launch_name(advisor, variant, pass));
    *LIST_ADD(advisor->tried.launches) =
        (struct launch){variant, pass, file, text_clean(text_format(pool, "%s", failure)), "ended"};
    record_write(&advice_file_format, advisor->file.file, &advisor->tried, &advisor->cursor);
    return output_file_flush(&advisor->file, error);
}

/* What a launch's file shows. */
struct inspection {
    const char *failure; /* "" when nothing is wrong */
    const char *spare_cpus;
    int64_t threads, startup_ns, length_ns;
};

/* With --spare-core, a rank gives up the last CPU of its team. */
static const char *spare_cpus(struct pool *pool, const struct run *run)
{
    const char *cpus = "";
    LIST_EACH (rank, run->ranks) {
        if (rank->threads == 1)
            return NULL;
        if (rank->host == 0)
            cpus = text_join(pool, cpus, ",", strrchr(rank->cpus, ',') + 1);
    }
    return cpus;
}

static struct inspection inspect(struct advisor *advisor, const char *name)
{
    const char *path = raw_path(advisor, name);
    struct inspection seen = {.failure = ""};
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
    seen.threads = run.ranks.count ? run.ranks.at->threads : 0;
    seen.spare_cpus = spare_cpus(&advisor->plan.pool, &run);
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
    int status = launch_run(&advisor->plan, advisor->variant_options, name, 0,
                            advisor->end_ns - start_ns, &failure);
    struct inspection seen =
        status == 0 ? inspect(advisor, name) : (struct inspection){.failure = failure};
    if (*seen.failure)
        return (status == STATUS_USAGE ? error_usage : error_set)(
            error, "the first launch failed: %s", seen.failure);
    advisor->capabilities.spare_cpus = seen.spare_cpus;
    advisor->capabilities.threads = seen.threads;
    advisor->startup_ns = seen.startup_ns;
    advisor->launcher_ns = clock_now_ns() - start_ns - seen.length_ns;
    advisor->plan.pilot = raw_path(advisor, name);

    return list_variants(advisor, error) && save_launch(advisor, 0, 0, "", error) &&
           output_file_publish(&advisor->file, error);
}

/* Variants take turns, from another starting point in each pass, so that drift hits all alike. */
static bool launch_passes(struct advisor *advisor, struct error *error)
{
    int64_t count = advisor->tried.variants.count, total = count * advisor->passes,
            last_ns = advisor->plan.measure_ns;
    int64_t hang_ns = 2 * (advisor->plan.measure_ns + advisor->launcher_ns) + 5 * SECOND;
    int failures[ADVICE_VARIANTS_MAX] = {0};
    for (int64_t turn = 1; turn < total; turn++) {
        int64_t pass = turn / count, variant = (turn + pass) % count, start_ns = clock_now_ns(),
                left_ns = advisor->end_ns - start_ns;
        if (left_ns < last_ns + last_ns / 4)
            break;
        if (failures[variant] >= 2)
            continue;
        const char *name = launch_name(advisor, variant, pass), *failure = "";
        fprintf(stderr, "%s: launch %" PRId64 " of %" PRId64 ", about %" PRId64 " s left\n",
                advisor->tried.variants.at[variant].name, turn + 1, total,
                MIN(left_ns, (total - turn) * last_ns) / SECOND + 1);
        int status = launch_run(&advisor->plan, &advisor->variant_options[variant], name, pass,
                                MIN(hang_ns, left_ns), &failure);
        if (status == PROCESS_INTERRUPTED)
            return error_set(
                error, "interrupted. For the advice so far:  %s %s",
                text_shell_word(&advisor->plan.pool,
                                installed_program(&advisor->plan.pool, INSTALLED_REPORT)),
                text_shell_word(&advisor->plan.pool, advisor->file.path));
        /* That is not the variant's fault, and the later launches would fare no better. */
        if (strstr(failure, "cannot write "))
            return error_set(error, "%s", failure);
        if (status == PROCESS_OVERDUE && left_ns < hang_ns)
            break;
        if (status == 0) {
            failure = inspect(advisor, name).failure;
            last_ns = clock_now_ns() - start_ns;
        }
        /* A hang costs too much to risk again. */
        failures[variant] += status == PROCESS_OVERDUE ? 2 : *failure != '\0';
        if (!save_launch(advisor, variant, pass, failure, error))
            return false;
    }
    return true;
}

static bool print_advice(const char *path, struct error *error)
{
    struct advice_report report;
    bool read = advice_report_read(path, &report, error);
    if (read)
        advice_report_print_summary(stdout, &report);
    bool answered = false;
    LIST_EACH (row, report.advice.rows)
        answered |= row->launches > 1;
    read = read &&
           (answered ||
            error_set(error,
                      "no variant was measured twice, so there is no advice. Raise --time-limit."));
    advice_report_release(&report);
    return read;
}

bool advisor_run(struct advisor *advisor, struct error *error)
{
    struct launch_plan *plan = &advisor->plan;
    plan->program = installed_program(&plan->pool, INSTALLED_BENCH);
    plan->folder = text_format(&plan->pool, "%s_advice", advisor->output);
    advisor->end_ns = clock_now_ns() + advisor->limit_ns;
    if (!launch_ask_capabilities(plan, &advisor->capabilities, error) ||
        !list_variants(advisor, error))
        return false;
    if (advisor->dry_run) {
        print_commands(advisor);
        return true;
    }
    const char *path = text_format(&plan->pool, "%s_advice.dat", advisor->output);
    return output_file_create(&advisor->file, path, error) && make_folder(advisor, error) &&
           launch_pilot(advisor, error) && launch_passes(advisor, error) &&
           print_advice(path, error);
}
