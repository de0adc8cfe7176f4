#include "advise/process.h"

#include "base/clock.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough for a launcher to end its ranks on other nodes. */
#define GRACE_NS (3 * SECOND)

/* So often it asks whether the process has done enough. */
#define NAP_NS (250 * MS)

enum { DONE_ENOUGH = -4 };

static int spawn(const struct process *process, const sigset_t *mask, pid_t *child)
{
    const char *const *argv = process->argv;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    if (process->input < 0)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    else
        posix_spawn_file_actions_adddup2(&files, process->input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, process->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, process->errors, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int failure = posix_spawnp(child, argv[0], &files, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* Sleeps in the kernel, so that the cores are left to the benchmark. Only up to a nap's length
 * counts of the time, or a job that the scheduler suspends would seem to hang. Returns the signal,
 * or -1. */
static int nap(const sigset_t *signals, int64_t *left_ns)
{
    struct timespec length = clock_timespec(NAP_NS);
    int64_t start_ns = clock_now_ns();
    int caught = sigtimedwait(signals, NULL, &length);
    *left_ns -= MIN(NAP_NS, clock_now_ns() - start_ns);
    return caught;
}

static int await(pid_t child, const sigset_t *signals, const struct process *process)
{
    int status;
    for (int64_t left_ns = process->limit_ns; waitpid(child, &status, WNOHANG) != child;) {
        if (process->has_done_enough && process->has_done_enough(process->path))
            return DONE_ENOUGH;
        if (left_ns <= 0)
            return PROCESS_OVERDUE;
        int caught = nap(signals, &left_ns);
        if (caught > 0 && caught != SIGCHLD)
            return PROCESS_INTERRUPTED;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Returns whether any child is left. */
static bool reap(void)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

static void kill_children(void)
{
    char word[32];
    FILE *children = fopen("/proc/thread-self/children", "re");
    while (children && fscanf(children, "%31s", word) == 1)
        kill((pid_t)strtol(word, NULL, 10), SIGKILL);
    if (children)
        fclose(children);
}

/* A launcher's ranks have process groups of their own. Those that outlive it become children of
 * this process. */
static void end_all(pid_t child, const sigset_t *signals)
{
    kill(-child, SIGTERM);
    for (int64_t left_ns = 2 * GRACE_NS; reap() && left_ns > 0; nap(signals, &left_ns))
        if (left_ns < GRACE_NS) {
            kill(-child, SIGKILL);
            kill_children();
        }
}

int process_run(const struct process *process)
{
    static const int watched[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    sigset_t signals, before;
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++)
        if (!interrupt_is_ignored(watched[i]))
            sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int failure = spawn(process, &before, &child);
    int status = failure ? PROCESS_NOT_STARTED : await(child, &signals, process);
    if (!failure && status < 0)
        end_all(child, &signals);
    reap();
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return status == DONE_ENOUGH ? 0 : status;
}
