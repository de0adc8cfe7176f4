#include "advise/advisor.h"

#include "advise/env_file.h"
#include "advise/library_variants.h"
#include "advise/process.h"
#include "analysis/advice/safety.h"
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

/* The first launch may take one part in this many of the time. */
#define PILOT_SHARE 6

/* What a launch gets at least, beside the start of MPI. Fewer launches are better than launches
 * that measure nothing. */
#define MEASURE_MIN_NS (700 * MS)

/* Each variant is launched once, and about this many go on through all the later passes. */
#define SURVIVORS 3

static struct advice_file *tried_of(struct advisor *advisor)
{
    return &advisor->variants.tried;
}

const char *advisor_launch_name(struct advisor *advisor, int64_t variant)
{
    char *name = text_format(&advisor->plan.pool, "%s_%" PRId64,
                             tried_of(advisor)->variants.at[variant].name, advisor->pass + 1);
    char *colon = strchr(name, ':');
    if (colon)
        *colon = '-';
    return name;
}

static const char *raw_path(struct advisor *advisor, int64_t variant)
{
    return text_format(&advisor->plan.pool, "%s/%s_raw.dat", advisor->plan.folder,
                       advisor_launch_name(advisor, variant));
}

static void print_commands(struct advisor *advisor)
{
    puts("# The first command sets the sizes and the work, and shows which eager limit and "
         "algorithms to try\n"
         "# as well. Those with --spare-core are left out if a rank has only one core.");
    LIST_EACH (variant, tried_of(advisor)->variants) {
        struct words command =
            launch_command(&advisor->plan, &advisor->variants.options.at[variant->index],
                           advisor_launch_name(advisor, variant->index), 0);
        printf("%s\n", text_shell_line(&advisor->plan.pool, command.list.at));
        free(command.list.at);
        advisor->plan.pilot = raw_path(advisor, 0);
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

void advisor_add_launch(struct advisor *advisor, int64_t variant, const char *stage,
                        const char *file, const char *failure)
{
    struct pool *pool = &advisor->plan.pool;
    const char *folder = basename(text_format(pool, "%s", advisor->plan.folder));
    *LIST_ADD(tried_of(advisor)->launches) =
        (struct launch){variant,
                        advisor->pass,
                        text_format(pool, "%s/%s", folder, file),
                        text_clean(text_format(pool, "%s", failure)),
                        "ended",
                        stage};
}

bool advisor_save(struct advisor *advisor, struct error *error)
{
    record_write(&advice_file_format, advisor->file.file, tried_of(advisor), &advisor->cursor);
    return output_file_flush(&advisor->file, error);
}

static bool save_launch(struct advisor *advisor, int64_t variant, const char *stage,
                        const char *failure, struct error *error)
{
    advisor_add_launch(
        advisor, variant, stage,
        text_format(&advisor->plan.pool, "%s_raw.dat", advisor_launch_name(advisor, variant)),
        failure);
    return advisor_save(advisor, error);
}

/* Launches a variant, and reads its raw file. Returns process_run's status. `failure` is "" when
 * all went well. Release the run in any case. */
static int launch(struct advisor *advisor, int64_t variant, int64_t limit_ns, struct run *run,
                  const char **failure)
{
    *run = (struct run){0};
    *failure = "";
    int64_t start_ns = clock_now_ns();
    const char *name = advisor_launch_name(advisor, variant);
    int status = launch_run(
        &advisor->plan,
        launch_command(&advisor->plan, &advisor->variants.options.at[variant], name, advisor->pass),
        (struct launch_extras){0}, name, limit_ns, failure);
    struct error error;
    if (status == 0 && !run_read(raw_path(advisor, variant), run, &error))
        *failure = text_format(&advisor->plan.pool,
                               "it left no readable %s. Rank 0 must share this folder.",
                               raw_path(advisor, variant));
    if (!**failure)
        advisor->launch_ns = clock_now_ns() - start_ns;
    return status;
}

static int64_t phase_ns(const struct run *run, const char *name)
{
    LIST_EACH (phase, run->phases)
        if (text_equal(phase->name, name))
            return phase->time_ns;
    return 0;
}

static void share_out_time(struct advisor *advisor, const struct run *pilot)
{
    int64_t launches = tried_of(advisor)->variants.count +
                       SURVIVORS * (ADVISOR_SCREENING_PASSES - 1 + advisor->passes),
            length_ns = 0;
    LIST_EACH (mark, pilot->marks)
        length_ns = mark->time_ns;
    advisor->launcher_ns = MAX(0, advisor->launch_ns - length_ns);
    /* Time for the visits that an interval needs, also under a variant that is slower by half. */
    int64_t first_rounds_ns = phase_ns(pilot, "measure");
    LIST_EACH (round, pilot->rounds)
        first_rounds_ns += round->index < STATS_VALUES_MIN ? round->elapsed_ns : 0;
    advisor->plan.measure_ns =
        MAX(MAX(MEASURE_MIN_NS + phase_ns(pilot, "search"), 3 * first_rounds_ns / 2),
            (advisor->end_ns - clock_now_ns()) / launches - advisor->launcher_ns);
}

/* The first launch finds the sizes and the work, and shows the placement and the library's
 * settings. */
static bool launch_pilot(struct advisor *advisor, struct error *error)
{
    fprintf(stderr, "plain: finding sizes and work\n");
    advisor->plan.measure_ns =
        MAX(3 * MEASURE_MIN_NS, (advisor->end_ns - clock_now_ns()) / PILOT_SHARE);
    struct run pilot;
    const char *failure;
    int status = launch(advisor, 0, advisor->end_ns - clock_now_ns(), &pilot, &failure);
    bool ok = !*failure || (status == STATUS_USAGE ? error_usage : error_set)(
                               error, "the first launch failed: %s", failure);
    if ((ok = ok && variants_list(&advisor->variants, &pilot, error))) {
        share_out_time(advisor, &pilot);
        advisor->plan.pilot = raw_path(advisor, 0);
    }
    run_release(&pilot);
    *LIST_ADD(tried_of(advisor)->remarks) =
        (struct remark){"baseline", advisor->baseline == BASELINE_PLAIN ? "plain" : "blocking"};
    return ok && save_launch(advisor, 0, STAGE_SCREEN, "", error) &&
           output_file_publish(&advisor->file, error);
}

/* Whether that many more launches fit in the time. */
static bool has_time(const struct advisor *advisor, int64_t launches)
{
    return clock_now_ns() + launches * advisor->launch_ns + advisor->launch_ns / 4 <
           advisor->end_ns;
}

static bool try_variant(struct advisor *advisor, int64_t variant, const char *stage,
                        struct error *error)
{
    struct pool *pool = &advisor->plan.pool;
    int64_t left_ns = advisor->end_ns - clock_now_ns(),
            hang_ns = 2 * (advisor->plan.measure_ns + advisor->launcher_ns) + 5 * SECOND;
    fprintf(stderr, "%s, pass %" PRId64 ", at most %" PRId64 " s left: %s\n",
            text_equal(stage, STAGE_CONFIRM) ? "confirming" : "screening", advisor->pass + 1,
            left_ns / SECOND + 1, advice_label(&tried_of(advisor)->variants.at[variant]));
    struct run run;
    const char *failure;
    int status = launch(advisor, variant, MIN(hang_ns, left_ns), &run, &failure);
    if (!*failure)
        library_variants_check(&advisor->variants, variant, &run);
    run_release(&run);
    if (status == PROCESS_INTERRUPTED)
        return error_set(error, "interrupted. For the advice so far:  %s %s",
                         text_shell_word(pool, installed_program(pool, INSTALLED_REPORT)),
                         text_shell_word(pool, advisor->file.path));
    /* That is not the variant's fault, and the later launches would fare no better. */
    if (strstr(failure, "cannot write "))
        return error_set(error, "%s", failure);
    advisor->active[variant] = variant == 0 || !*failure;
    return (status == PROCESS_OVERDUE && left_ns < hang_ns) ||
           save_launch(advisor, variant, stage, failure, error);
}

static int64_t count_active(struct advisor *advisor)
{
    int64_t count = 0;
    for (int64_t i = 0; i < tried_of(advisor)->variants.count; i++)
        count += advisor->active[i];
    return count;
}

/* Variants take turns, forward and backward by turns, so that drift hits all alike. The pass ends
 * early when only the time for `reserved` launches is left. */
static bool take_pass(struct advisor *advisor, const char *stage, int64_t reserved,
                      struct error *error)
{
    int64_t count = tried_of(advisor)->variants.count;
    for (int64_t turn = advisor->pass == 0; turn < count && has_time(advisor, 1 + reserved);
         turn++) {
        int64_t variant = advisor->pass % 2 ? count - 1 - turn : turn;
        if (advisor->active[variant] && !try_variant(advisor, variant, stage, error))
            return false;
    }
    advisor->pass++;
    return true;
}

enum choice { CHOOSE_ALL, CHOOSE_IN_THE_RUNNING, CHOOSE_LEADERS };

/* Sets the variants of the next pass from the results so far. The plain one goes with any other. */
static bool choose(struct advisor *advisor, enum choice choice, struct error *error)
{
    struct advice_report report;
    bool read = advice_report_read(advisor->file.path, &report, error),
         stake = advice_has_stake(&report.advice);
    for (int64_t i = 0; i < tried_of(advisor)->variants.count; i++)
        advisor->active[i] = choice == CHOOSE_ALL && stake;
    LIST_EACH (row, report.advice.rows)
        if (choice == CHOOSE_LEADERS ? row->leads : row->in_the_running)
            advisor->active[0] = advisor->active[row->variant->index] = true;
    advice_report_release(&report);
    return read;
}

static bool screen(struct advisor *advisor, struct error *error)
{
    /* Three passes of a leader and the plain call are the least that can confirm it. */
    int64_t least = 2 * MIN(3, advisor->passes);
    if (!choose(advisor, CHOOSE_ALL, error) ||
        !take_pass(advisor, STAGE_SCREEN, has_time(advisor, 2 * least) ? least : 0, error))
        return false;
    while (advisor->pass < MIN(ADVISOR_SCREENING_PASSES, advisor->passes)) {
        if (!choose(advisor, CHOOSE_IN_THE_RUNNING, error))
            return false;
        if (count_active(advisor) < 2 ||
            !has_time(advisor, count_active(advisor) + SURVIVORS * advisor->passes))
            break;
        if (!take_pass(advisor, STAGE_SCREEN, 0, error))
            return false;
    }
    return true;
}

/* The best of many is partly luck, so only fresh launches can name it. */
static bool confirm(struct advisor *advisor, struct error *error)
{
    bool ok = choose(advisor, CHOOSE_LEADERS, error);
    for (int64_t pass = 0; ok && pass < advisor->passes && has_time(advisor, count_active(advisor));
         pass++)
        ok = take_pass(advisor, STAGE_CONFIRM, 0, error);
    return ok;
}

static bool check_answered(const struct advice *advice, struct error *error)
{
    bool answered = false, contended = false;
    LIST_EACH (row, advice->rows) {
        answered |=
            row->decision <= DECISION_KEEP || (row->decision == DECISION_UNCLEAR && row->confirmed);
        contended |= row->decision == DECISION_CONTENDED;
    }
    return answered || error_set(error, contended ? "there is no advice, as the workers lacked "
                                                    "their cores. Give each rank its own."
                                                  : "there is no advice, as too few launches fit "
                                                    "in the time. Raise --time-limit.");
}

static bool conclude(struct advisor *advisor, struct error *error)
{
    struct advice_report report;
    bool ok = advice_report_read(advisor->file.path, &report, error);
    if (ok)
        advice_report_print_summary(stdout, &report);
    const struct variant *exported = safety_exported(&report.advice);
    ok = ok &&
         env_file_write(advisor->output, &advisor->variants, exported ? exported->index : NONE,
                        error) &&
         check_answered(&report.advice, error);
    advice_report_release(&report);
    return ok;
}

bool advisor_prepare(struct advisor *advisor, struct error *error)
{
    struct launch_plan *plan = &advisor->plan;
    plan->program = installed_program(&plan->pool, INSTALLED_BENCH);
    plan->folder = text_format(&plan->pool, "%s_advice", advisor->output);
    advisor->end_ns = clock_now_ns() + advisor->limit_ns;
    return launch_ask_library(plan, &advisor->variants, error) &&
           variants_list(&advisor->variants, NULL, error);
}

bool advisor_open(struct advisor *advisor, struct error *error)
{
    return output_file_create(&advisor->file,
                              text_format(&advisor->plan.pool, "%s_advice.dat", advisor->output),
                              error) &&
           make_folder(advisor, error);
}

bool advisor_measure_cells(struct advisor *advisor, struct error *error)
{
    return launch_pilot(advisor, error) && choose(advisor, CHOOSE_ALL, error) &&
           take_pass(advisor, STAGE_SCREEN, 0, error);
}

bool advisor_run(struct advisor *advisor, struct error *error)
{
    if (!advisor_prepare(advisor, error))
        return false;
    if (advisor->dry_run) {
        print_commands(advisor);
        return true;
    }
    return advisor_open(advisor, error) && launch_pilot(advisor, error) && screen(advisor, error) &&
           confirm(advisor, error) && conclude(advisor, error);
}
