#include "advise/launch.h"

#include "advise/process.h"
#include "base/clock.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void add(struct words *command, const char *const *words)
{
    for (; *words; words++)
        *LIST_ADD(command->list) = *words;
}

#define ADD(command, ...) add(command, (const char *const[]){__VA_ARGS__, NULL})

/* How many words, from this one, give an option that a replay takes from the pilot instead. */
static int grid_words(const char *word)
{
    static const char *const names[] = {"--sizes",  "--comm-times", "--comp-times",
                                        "--replay", "--cell",       "-m"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts(word, names[i]))
            return text_equal(word, names[i]) ? 2 : 1;
    return 0;
}

static void add_user_options(const struct launch_plan *plan, struct words *command)
{
    const struct settings *settings = &plan->settings;
    for (int64_t i = 0; i < plan->passed->list.count;) {
        int skipped = plan->pilot ? grid_words(plan->passed->list.at[i]) : 0;
        if (!skipped)
            *LIST_ADD(command->list) = plan->passed->list.at[i];
        i += skipped ? skipped : 1;
    }
    if (plan->pilot)
        ADD(command, "--replay", plan->pilot);
    if (plan->has_cells || settings->cells.count)
        return;
    if (!plan->pilot && !settings->replay && !settings->sizes.count && !settings->comm_times.count)
        ADD(command, "--comm-times", "250us,1ms,4ms");
    if (!plan->pilot && !settings->replay && !settings->compute.given)
        ADD(command, "--comp-times", "match");
}

struct words launch_start(const struct launch_plan *plan, const char *const *variables,
                          const char *program)
{
    struct words command = {0};
    add(&command, (const char *const *)plan->launcher);
    /* env runs on each rank's own node, so variables arrive whatever the launcher forwards. */
    if (variables[0])
        ADD(&command, "env");
    add(&command, variables);
    /* env would take a path with = in it for one more variable. */
    if (variables[0] && strchr(program, '='))
        ADD(&command, "nice", "-n", "0");
    ADD(&command, program);
    return command;
}

struct words launch_command(struct launch_plan *plan, const struct variant_options *extra,
                            const char *name, int64_t pass)
{
    struct words command = launch_start(plan, extra->variables, plan->program);
    /* The user's own come after these, and so count instead. */
    ADD(&command, "--loop", "8", "--precision", "0.2");
    add_user_options(plan, &command);
    add(&command, extra->flags);
    ADD(&command, "--seed",
        text_format(&plan->pool, "%" PRId64, (plan->settings.seed + pass) % INT32_MAX), "-o",
        text_format(&plan->pool, "%s/%s", plan->folder, name));
    if (plan->measure_ns)
        ADD(&command, "--time-limit",
            text_format(&plan->pool, "%" PRId64 "ms", plan->measure_ns / MS));
    LIST_ADD(command.list);
    return command;
}

/* What follows `start` on the log's first line that has it, or NULL. A launcher may put the rank or
 * the time before each line. */
static const char *find_line(struct pool *pool, FILE *log, const char *start)
{
    char line[2048];
    rewind(log);
    while (fgets(line, sizeof line, log)) {
        const char *rest = strstr(line, start);
        if (rest && (rest += strlen(start)))
            return text_clean(text_format(pool, "%.*s", (int)strcspn(rest, "\r\n"), rest));
    }
    return NULL;
}

/* The end of a log, on one line, without the paragraphs that Open MPI's launcher puts between
 * rules. */
static const char *last_words(struct pool *pool, FILE *log)
{
    enum { KEPT = 500 };
    char line[KEPT], words[2 * KEPT + 1] = "";
    rewind(log);
    for (bool ruled = false; fgets(line, sizeof line, log);) {
        bool rule = strspn(line, "-") == 74;
        ruled ^= rule;
        size_t length = strlen(words), dropped = length > KEPT ? length - KEPT : 0;
        memmove(words, words + dropped, length - dropped + 1);
        if (!rule && !ruled && strspn(line, "=\n") < strlen(line))
            memcpy(words + length - dropped, line, strlen(line) + 1);
    }
    return *words ? text_clean(text_format(pool, "%s", words)) : "(nothing)";
}

/* A log is kept in memory while it is written, so that a launch can still say that the disk is
 * full. */
static FILE *open_log(void)
{
    FILE *log = fdopen(memfd_create("log", MFD_CLOEXEC), "w+");
    if (!log)
        list_out_of_memory();
    return log;
}

static void copy_log(FILE *log, FILE *to)
{
    rewind(log);
    for (int byte; (byte = getc_unlocked(log)) != EOF;)
        putc_unlocked(byte, to);
}

static bool save_log(FILE *log, const char *path)
{
    FILE *file = fopen(path, "we");
    if (file)
        copy_log(log, file);
    return file && (ferror(file) | fclose(file)) == 0;
}

static int from_start(FILE *file)
{
    return file && lseek(fileno(file), 0, SEEK_SET) == 0 ? fileno(file) : -1;
}

/* A check gets the program's standard output alone, and adds its own to the log. `checked` says
 * whether the status is the check's. */
static int run_and_check(const char *const *argv, struct launch_extras extras, FILE *log,
                         int64_t limit_ns, bool *checked)
{
    FILE *output = extras.check ? open_log() : log;
    int status = process_run(
            argv, (struct streams){from_start(extras.input), fileno(output), fileno(log)},
            limit_ns),
        cause = errno;
    *checked = extras.check && status == 0;
    if (extras.check) {
        fseek(log, 0, SEEK_END);
        copy_log(output, log);
        fflush(log);
    }
    if (*checked) {
        status = process_run(
            extras.check, (struct streams){from_start(output), fileno(log), fileno(log)}, limit_ns);
        cause = errno;
    }
    if (extras.check)
        fclose(output);
    errno = cause;
    return status;
}

int launch_run(struct launch_plan *plan, struct words command, struct launch_extras extras,
               const char *name, int64_t limit_ns, const char **failure)
{
    struct pool *pool = &plan->pool;
    const char *path = text_format(pool, "%s/%s.log", plan->folder, name);
    FILE *log = open_log();
    bool checked;
    int status = run_and_check(command.list.at, extras, log, limit_ns, &checked), cause = errno;
    plan->last_words = last_words(pool, log);
    if (status == PROCESS_NOT_STARTED) {
        *failure = text_format(pool, "cannot start %s: %s. Check the %s.",
                               checked ? extras.check[0] : plan->launcher[0], strerror(cause),
                               checked ? "command of --check" : "launcher command after --");
    } else if (!save_log(log, path)) {
        *failure =
            text_format(pool, "cannot write %s: %s. Free some space, or name another output.", path,
                        strerror(errno));
        status = STATUS_FAILED;
    } else if (status == PROCESS_OVERDUE) {
        *failure = text_format(pool, "it hung, and was ended after %s. See %s.",
                               units_duration((double)limit_ns).text, path);
    } else if (status == PROCESS_INTERRUPTED) {
        *failure = "it was interrupted.";
    } else if (status != 0 && checked) {
        *failure = text_format(pool, "the check ended with status %d. See %s, which ends: %s",
                               status, path, plan->last_words);
    } else if (status != 0 && !(*failure = find_line(pool, log, "bench_nbc: "))) {
        *failure = text_format(pool, "the launcher ended with status %d. See %s, which ends: %s",
                               status, path, plan->last_words);
    }
    free(command.list.at);
    fclose(log);
    return status;
}

/* Returns the exit status of bench_nbc --dry-run. */
static int dry_run(struct launch_plan *plan, const char *extra, FILE *log)
{
    struct words command = {0};
    ADD(&command, plan->program, "--dry-run", extra);
    if (plan->has_cells)
        ADD(&command, "-C", "sendrecv");
    add_user_options(plan, &command);
    LIST_ADD(command.list);
    int status =
        process_run(command.list.at, (struct streams){-1, fileno(log), fileno(log)}, 60 * SECOND);
    free(command.list.at);
    return status;
}

bool launch_ask_library(struct launch_plan *plan, struct variants *variants, struct error *error)
{
    FILE *log = open_log();
    int status = dry_run(plan, NULL, log);
    const char *complaint = find_line(&plan->pool, log, "bench_nbc: ");
    variants->library = find_line(&plan->pool, log, "library: ");
    variants->persistent =
        status == STATUS_DONE && dry_run(plan, "--persistent", log) == STATUS_DONE;
    fclose(log);
    if (status == STATUS_USAGE && complaint)
        return error_usage(error, "%s", complaint);
    return (status == STATUS_DONE && variants->library) ||
           error_set(
               error,
               "cannot run %s. It must stand beside this program, with its MPI library loaded.",
               plan->program);
}
