#include "advise/program_advice.h"

#include "advise/command_words.h"
#include "advise/env_file.h"
#include "advise/process.h"
#include "analysis/profile/site_cells.h"
#include "base/clock.h"
#include "base/installed.h"
#include "report/program_report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

/* The most cells that are measured, and settings that the program is timed with. */
#define CELLS_MAX 3
#define SETTINGS_MAX 3

/* Measuring the cells may take one part in this many of the time, and no longer than this. */
#define CELLS_SHARE 3
#define CELLS_MAX_NS (60 * SECOND)

/* A run that takes this many times as long as the first, and this much longer, hangs. */
#define HANG_FACTOR 3
#define HANG_NS (30 * SECOND)

struct program_run {
    struct advisor *advisor;
    struct words command, check;
    FILE *input;
    int64_t run_ns; /* what the first run took, with its launcher */
    struct words passed;
};

static struct words command_for(struct program_run *run, int64_t variant, const char *name)
{
    struct launch_plan *plan = &run->advisor->plan;
    struct words command = launch_start(plan, run->advisor->variants.options.at[variant].variables,
                                        installed_program(&plan->pool, INSTALLED_PROFILE));
    *LIST_ADD(command.list) = "-o";
    *LIST_ADD(command.list) = text_format(&plan->pool, "%s/%s", plan->folder, name);
    *LIST_ADD(command.list) = "--";
    LIST_EACH (word, run->command.list)
        *LIST_ADD(command.list) = *word;
    return command;
}

/* Runs the program, and saves the launch. A failure is an error without a variant, and else only
 * rules that out. */
static bool run_once(struct program_run *run, int64_t variant, const char *stage,
                     struct error *error)
{
    struct advisor *advisor = run->advisor;
    struct launch_plan *plan = &advisor->plan;
    int64_t start_ns = clock_now_ns(), left_ns = advisor->end_ns - start_ns,
            limit_ns = run->run_ns ? MIN(left_ns, HANG_FACTOR * run->run_ns + HANG_NS) : left_ns;
    const char *name = run->run_ns ? text_format(&plan->pool, "program_%s",
                                                 advisor_launch_name(advisor, variant))
                                   : "first",
               *failure = "";
    int status = launch_run(plan, command_for(run, variant, name),
                            (struct launch_extras){run->input, run->check.list.at}, name, limit_ns,
                            &failure);
    const char *file = text_format(&plan->pool, "%s_profile.dat", name);
    if (status == 0 &&
        !record_is(&profile_format, text_format(&plan->pool, "%s/%s", plan->folder, file)))
        failure =
            text_format(&plan->pool, "it left no profile. Its output ends: %s", plan->last_words);
    if (status == PROCESS_OVERDUE && limit_ns == left_ns)
        return run->run_ns || error_set(error, "the program did not end within the time limit. "
                                               "Raise --time-limit, or give it a smaller problem.");
    if (*failure &&
        (variant == 0 || status == PROCESS_INTERRUPTED || strstr(failure, "cannot write ")))
        return error_set(error, "the program failed: %s", failure);
    run->run_ns = run->run_ns ? run->run_ns : clock_now_ns() - start_ns;
    advisor->active[variant] = !*failure;
    /* The first is saved once the variants are known. */
    advisor_add_launch(advisor, variant, stage, file, failure);
    return text_equal(stage, STAGE_PROFILE) || advisor_save(advisor, error);
}

/* Adds the options for the top sites' cells. Returns how many there are. */
static int add_cells(struct program_run *run, const struct site_results *sites)
{
    struct pool *pool = &run->advisor->plan.pool;
    const struct site_result *taken[CELLS_MAX];
    int count = 0;
    for (int64_t i = 0;
         i < sites->top && count < CELLS_MAX && sites->exposed_percent >= STEP_WORTHWHILE_PERCENT;
         i++) {
        const struct site_result *site = &sites->rows.at[i];
        bool covered = !*site->operation;
        for (int j = 0; j < count; j++)
            covered |= site_cells_distance(site, taken[j]->operation, site_cells_bytes(taken[j]),
                                           taken[j]->window_us) <= PREDICTION_SAME_CELL;
        if (covered)
            continue;
        taken[count++] = site;
        *LIST_ADD(run->passed.list) = text_format(pool, "--collective=%s", site->operation);
        *LIST_ADD(run->passed.list) =
            text_format(pool, "--cell=%s,%" PRId64 ",%" PRId64 "ns", site->operation,
                        site_cells_bytes(site), site_cells_compute_ns(site));
    }
    return count;
}

static bool measure_cells(struct program_run *run, struct error *error)
{
    struct advisor *advisor = run->advisor;
    struct profile_report report;
    const char *path =
        text_format(&advisor->plan.pool, "%s/first_profile.dat", advisor->plan.folder);
    bool ok = profile_report_read(&path, 1, &report, error);
    int cells = ok ? add_cells(run, &report.sites) : 0;
    profile_report_release(&report);
    if (!ok || cells == 0) {
        advisor->variants.tried.variants.count = 1;
        return ok && advisor_save(advisor, error) && output_file_publish(&advisor->file, error);
    }
    int64_t end_ns = advisor->end_ns, now_ns = clock_now_ns();
    advisor->end_ns = now_ns + MIN((end_ns - now_ns) / CELLS_SHARE, CELLS_MAX_NS);
    ok = advisor_measure_cells(advisor, error);
    advisor->end_ns = end_ns;
    return ok;
}

/* Returns how many settings the program is to be timed with. */
static int64_t choose_settings(struct advisor *advisor, const struct program_report *report)
{
    int64_t count = 0;
    memset(advisor->active, 0, sizeof advisor->active);
    LIST_EACH (row, report->predictions.rows)
        if (count < SETTINGS_MAX && !row->changes_code &&
            predictions_worth_timing(row, &report->profile.sites)) {
            advisor->active[0] = advisor->active[row->variant->index] = true;
            count++;
        }
    return count;
}

/* In turn, forward and backward by turns, so that drift hits all alike. */
static bool time_program(struct program_run *run, struct error *error)
{
    struct advisor *advisor = run->advisor;
    struct program_report report;
    bool ok = program_report_read(advisor->file.path, &report, error);
    int64_t settings = choose_settings(advisor, &report), count = advisor->variants.options.count;
    program_report_release(&report);
    for (int64_t pass = 0; ok && settings && pass < advisor->passes &&
                           clock_now_ns() + (settings + 1) * run->run_ns < advisor->end_ns;
         pass++) {
        fprintf(stderr, "timing the program, pass %" PRId64 " of %" PRId64 "\n", pass + 1,
                advisor->passes);
        for (int64_t turn = 0; ok && turn < count; turn++) {
            int64_t variant = pass % 2 ? count - 1 - turn : turn;
            ok = !advisor->active[variant] || run_once(run, variant, STAGE_PROGRAM, error);
        }
        advisor->pass++;
    }
    return ok;
}

static bool conclude(struct advisor *advisor, struct error *error)
{
    struct program_report report;
    int64_t chosen = NONE;
    bool ok = program_report_read(advisor->file.path, &report, error), untimed = false;
    if (ok)
        program_report_print_summary(stdout, &report);
    LIST_EACH (row, report.predictions.rows)
        chosen = row->chosen ? row->variant->index : chosen;
    LIST_EACH (finding, report.findings.rows)
        untimed |= text_equal(finding->topic, "untimed");
    program_report_release(&report);
    return ok && env_file_write(advisor->output, &advisor->variants, chosen, error) &&
           (!untimed || error_set(error, "there is no advice, as the program could not be timed "
                                         "within the limit. Raise --time-limit."));
}

static void print_first_command(struct program_run *run)
{
    struct words command = command_for(run, 0, "first");
    printf("# The later commands follow from this one's profile.\n%s\n",
           text_shell_line(&run->advisor->plan.pool, command.list.at));
    free(command.list.at);
}

static bool read_request(struct program_run *run, const char *command, struct error *error)
{
    struct advisor *advisor = run->advisor;
    struct pool *pool = &advisor->plan.pool;
    struct stat status;
    if (advisor->input && (stat(advisor->input, &status) != 0 || !S_ISREG(status.st_mode) ||
                           !(run->input = fopen(advisor->input, "re"))))
        return error_usage(error,
                           "--input: %s is not a file that can be read. Give a plain file, "
                           "which every run can read from its start.",
                           advisor->input);
    return command_words_split("--program", command, pool, &run->command, error) &&
           (!advisor->check ||
            command_words_split("--check", advisor->check, pool, &run->check, error));
}

bool program_advice_run(struct advisor *advisor, const char *command, struct error *error)
{
    struct program_run run = {advisor, .run_ns = 0};
    LIST_EACH (word, advisor->plan.passed->list)
        *LIST_ADD(run.passed.list) = *word;
    advisor->plan.passed = &run.passed;
    advisor->plan.has_cells = true;
    advisor->baseline = BASELINE_PLAIN;
    bool ok = read_request(&run, command, error) && advisor_prepare(advisor, error);
    if (ok)
        fprintf(stderr,
                "The program will run once for its profile. Then it runs %" PRId64
                " times each without a setting and with up to %d: "
                "at most %" PRId64 " runs in all, within %s.\n",
                advisor->passes, SETTINGS_MAX, 1 + (1 + SETTINGS_MAX) * advisor->passes,
                units_duration((double)advisor->limit_ns).text);
    if (ok && advisor->dry_run)
        print_first_command(&run);
    else
        ok = ok && advisor_open(advisor, error) && run_once(&run, 0, STAGE_PROFILE, error) &&
             measure_cells(&run, error) && time_program(&run, error) && conclude(advisor, error);
    advisor->plan.passed = NULL;
    free(run.passed.list.at);
    free(run.command.list.at);
    free(run.check.list.at);
    if (run.input)
        fclose(run.input);
    return ok;
}
