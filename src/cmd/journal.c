#include "cmd/journal.h"

#include "analysis/expectation.h"
#include "analysis/setup.h"
#include "base/clock.h"
#include "report/summary.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#define TELL_INTERVAL_NS (2 * SECOND)

static bool apply_calibration(const struct settings *settings, struct run *run, struct error *error)
{
    const char *path = settings->calibration;
    if (!path && access(CALIBRATION_DEFAULT_PATH, F_OK) != 0) {
        run_add_note(run, NONE, "no-impact",
                     "MPI impact is not measured, because there is no calibration. Run "
                     "bench_raw_estim first, or name its file with -b.");
        return true;
    }
    path = path ? path : CALIBRATION_DEFAULT_PATH;
    struct calibration calibration;
    bool read = calibration_read(path, &calibration, error);
    if (read)
        expectation_apply(run, &calibration, path, settings->kernel);
    calibration_release(&calibration);
    return read;
}

static bool read_replay(struct journal *journal, const struct settings *settings,
                        struct error *error)
{
    const struct run *replay = &journal->replay;
    if (!run_read(settings->replay, &journal->replay, error))
        return false;
    if (replay->ranks.count != journal->run->ranks.count ||
        !text_equal(run_fact(replay, "setting", "kernel"), settings->kernel))
        return error_set(error,
                         "%s had %" PRId64 " ranks and the %s kernel, and its work means nothing "
                         "otherwise. Replay it with the same.",
                         replay->path, replay->ranks.count, run_fact(replay, "setting", "kernel"));
    LIST_EACH (series, journal->run->series) {
        bool found = false;
        LIST_EACH (cell, replay->cells)
            found |= text_equal(replay->series.at[cell->series].collective, series->collective);
        if (!found)
            return error_set(
                error, "%s has no cells of %s to replay. Name the collectives that it measured.",
                replay->path, series->collective);
    }
    return true;
}

static bool save(void *listener, struct error *error)
{
    struct journal *journal = listener;
    record_write(&run_format, journal->store.file, journal->run, &journal->cursor);
    return store_flush(&journal->store, error);
}

static void enter_launch(struct journal *journal, const char *name, int64_t time_ns,
                         int64_t unix_ns)
{
    *LIST_ADD(journal->run->phases) = (struct phase){NONE, name, time_ns, unix_ns};
    *LIST_ADD(journal->run->marks) = (struct mark){time_ns, "running"};
}

static bool check_same_setup(const struct run *earlier, const struct run *now, struct error *error)
{
    struct differences differences;
    setup_differences(earlier, now, &differences);
    const struct difference *first = differences.rows.at;
    bool same = !first || error_set(error,
                                    "cannot resume %s: it differs in %s (%s then, %s now). Repeat "
                                    "its command on the same nodes, or leave out --resume.",
                                    earlier->path, first->key, first->before, first->after);
    setup_release(&differences);
    for (int64_t i = 0; same && i < now->series.count; i++)
        if (earlier->series.count != now->series.count || earlier->phases.count == 0 ||
            !run_same_series(&earlier->series.at[i], &now->series.at[i]))
            same = error_set(
                error,
                "cannot resume %s: its header does not match its settings. Leave out --resume.",
                earlier->path);
    return same;
}

static bool resume(struct journal *journal, int64_t unix_ns, struct error *error)
{
    struct run earlier, *run = journal->run;
    if (!run_read(journal->path, &earlier, error) || !check_same_setup(&earlier, run, error)) {
        run_release(&earlier);
        return false;
    }
    run_release(run);
    *run = earlier;
    if (run_is_complete(run))
        return true;
    if (run->source.version != run_format.version)
        return error_set(error,
                         "cannot resume %s: an earlier release measured it in another way (format "
                         "version %" PRId64
                         "). It is unchanged, and can be reported. To measure the "
                         "same cells anew, give it to --replay, with another -o.",
                         run->path, run->source.version);
    /* The run's clock goes on through the break, so that it still lines up with wall-clock time. */
    int64_t time_ns =
        MAX(unix_ns - run->phases.at->unix_ns, run->marks.at[run->marks.count - 1].time_ns);
    journal->origin_ns -= time_ns;
    journal->cursor = record_cursor_at_end(&run_format, run);
    enter_launch(journal, "resume", time_ns, unix_ns);
    return store_reopen(&journal->store, journal->path, run->source.length, error) &&
           save(journal, error);
}

static bool begin(struct journal *journal, int64_t unix_ns, struct error *error)
{
    enter_launch(journal, "start", 0, unix_ns);
    if (!store_create(&journal->store, journal->path, error) || !save(journal, error) ||
        !store_publish(&journal->store, error))
        return false;
    if (journal->store.backup)
        fprintf(stderr, "The earlier %s is now %s.\n", journal->path, journal->store.backup);
    return true;
}

bool journal_open(struct journal *journal, const struct settings *settings, struct run *run,
                  int64_t launch_ns, struct error *error)
{
    journal->run = run;
    journal->origin_ns = launch_ns;
    journal->path = text_format(&journal->pool, "%s_raw.dat", settings->output);
    int64_t unix_ns = clock_read_ns(CLOCK_REALTIME) - (clock_now_ns() - launch_ns);
    if (!apply_calibration(settings, run, error) ||
        (settings->replay && !read_replay(journal, settings, error)))
        return false;
    /* With nothing to resume it starts afresh, so that a requeued job can always say --resume. */
    bool resuming = settings->resume && access(journal->path, F_OK) == 0;
    if (!(resuming ? resume : begin)(journal, unix_ns, error))
        return false;
    summary_print_start(stdout, run);
    return true;
}

/* Whole lines only: a rank cannot tell a terminal from a file, and launchers hold back the rest. */
static void tell(void *listener, const struct status *status)
{
    struct journal *journal = listener;
    const struct run *run = journal->run;
    if (status->round > 0 && clock_now_ns() - journal->told_ns < TELL_INTERVAL_NS)
        return;
    journal->told_ns = clock_now_ns();
    const char *name = run->series.at[status->series].collective;
    if (run->series.count > 1)
        name = text_format(&journal->pool, "%s (%" PRId64 " of %" PRId64 ")", name,
                           status->series + 1, run->series.count);
    if (status->round == 0)
        fprintf(stderr, "%s: finding sizes and work\n", name);
    else
        fprintf(stderr,
                "%s: round %" PRId64 ", %" PRId64 " of %" PRId64 " cells to go, about %" PRId64
                " s left\n",
                name, status->round, status->cells_left, status->cells,
                (status->left_ns + SECOND - 1) / SECOND);
}

void journal_listen(struct journal *journal, struct executor *executor)
{
    executor->listener = journal;
    executor->save = save;
    executor->tell = tell;
}

bool journal_summarize(const struct journal *journal, struct error *error)
{
    struct study study = {0};
    bool read = study_add(&study, journal->path, error) && study_finish(&study, error);
    if (read) {
        summary_print(stdout, &study, false);
        fflush(stdout);
        fprintf(stderr, "\nFor graphs: bench_nbc_gen_graphs %s\n",
                text_shell_word(&study.runs.at->pool, journal->path));
    }
    study_release(&study);
    return read;
}

bool journal_close(struct journal *journal, struct error *error)
{
    run_release(&journal->replay);
    text_release(&journal->pool);
    return store_close(&journal->store, error);
}
