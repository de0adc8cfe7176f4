#include "advise/launch.h"

#include "advise/process.h"
#include "base/clock.h"
#include "base/units.h"
#include "data/profile_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define COMPLAINT "bench_nbc: "

void launch_add_words(struct words *command, const char *const *words)
{
    for (; *words; words++)
        *LIST_ADD(command->list) = *words;
}

/* env runs on each rank's own node, so variables arrive whatever the launcher forwards. */
void launch_add_program(struct words *command, const struct advice_file *tried, int64_t variant,
                        const char *assignment, const char *program)
{
    const struct variant *own = &tried->variants.at[variant];
    int64_t start = command->list.count;
    LAUNCH_ADD(command, "env", assignment);
    for (const char *const *usual = tried->variants.at->assignments; *usual; usual++)
        if (!advice_file_value(own, *usual))
            LAUNCH_ADD(command, *usual);
    launch_add_words(command, own->assignments);
    if (command->list.count == start + 1)
        command->list.count--;
    else if (strchr(program, '=')) /* env would take it for one more variable */
        LAUNCH_ADD(command, "nice", "-n", "0");
    LAUNCH_ADD(command, program);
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
            return text_clean(text_before(pool, rest, "\r\n"));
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
    return *words ? text_keep(pool, words) : "(nothing)";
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

static bool is_written(const char *path)
{
    struct profile profile = {0};
    bool written = record_is(&profile_format, path) &&
                   profile_read(path, &profile, &(struct error){0}) &&
                   !text_equal(profile.totals.at->state, PROFILE_RUNNING);
    profile_release(&profile);
    return written;
}

/* A check gets the program's standard output alone, and adds its own to the log. `checked` says
 * whether the status is the check's. */
static int run_and_check(const struct launch_request *request, FILE *log, bool *checked)
{
    FILE *output = request->check ? open_log() : log;
    int status = process_run(&(struct process){
            request->command.list.at, from_start(request->input), fileno(output), fileno(log),
            request->limit_ns, request->profile ? is_written : NULL, request->profile}),
        cause = errno;
    *checked = request->check && status == 0;
    if (request->check) {
        fseek(log, 0, SEEK_END);
        copy_log(output, log);
        fflush(log);
    }
    if (*checked) {
        status = process_run(&(struct process){request->check, from_start(output), fileno(log),
                                               fileno(log), .limit_ns = request->limit_ns});
        cause = errno;
    }
    if (request->check)
        fclose(output);
    errno = cause;
    return status;
}

static const char *failure_of(const struct launch_request *request, struct launch_end end,
                              const char *path, FILE *log, struct pool *pool)
{
    if (end.status == PROCESS_OVERDUE)
        return text_format(pool, "it hung or was far slower, and was ended after %s. See %s.",
                           units_duration((double)request->limit_ns).text, path);
    if (end.status <= 0)
        return end.status ? "it was interrupted." : "";
    return (end.failed_check ? NULL : find_line(pool, log, COMPLAINT))
               ?: text_format(pool, "the %s ended with status %d. See %s, which ends: %s",
                              end.failed_check ? "check" : "launcher", end.status, path,
                              end.last_words);
}

struct launch_end launch_run(struct launch_request *request, struct pool *pool)
{
    const char *path = text_format(pool, "%s.log", request->stem);
    FILE *log = open_log();
    bool checked;
    LIST_ADD(request->command.list);
    int status = run_and_check(request, log, &checked), cause = errno;
    struct launch_end end = {status, NULL, last_words(pool, log), checked && status > 0, true};
    if (status == PROCESS_NOT_STARTED)
        end.failure =
            text_format(pool, "cannot start %s: %s. Check the %s.",
                        checked ? request->check[0] : request->command.list.at[0], strerror(cause),
                        checked ? "command of --check" : "launcher command after --");
    else if (!save_log(log, path))
        end.failure =
            text_format(pool, "cannot write %s: %s. Free some space, or name another output.", path,
                        strerror(errno));
    end.hopeless = end.failure != NULL;
    end.failure = end.failure ?: failure_of(request, end, path, log, pool);
    request->command.list.count--;
    fclose(log);
    return end;
}

int launch_ask(const char *const *argv, const char *start, struct pool *pool, const char **rest)
{
    FILE *log = open_log();
    int status =
        process_run(&(struct process){argv, -1, fileno(log), fileno(log), .limit_ns = 60 * SECOND});
    *rest = find_line(pool, log, status == STATUS_DONE ? start : COMPLAINT);
    fclose(log);
    return status;
}
