#include "advise/process.h"

#include "base/clock.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough for a launcher to end its ranks on other nodes. */
#define GRACE_NS (3 * SECOND)

#define NAP_NS (500 * MS)

static int spawn(const char *const *argv, struct streams streams, const sigset_t *mask,
                 pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    if (streams.input < 0)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    else
        posix_spawn_file_actions_adddup2(&files, streams.input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, streams.output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, streams.errors, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int failure = posix_spawnp(child, argv[0], &files, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* Sleeps in the kernel, so that the cores are left to the benchmark. It counts naps and not the
 * time, or a job that the scheduler suspends would seem to hang. */
static int await(pid_t child, const sigset_t *signals, int64_t limit_ns)
{
    int status;
    for (int64_t left_ns = limit_ns; waitpid(child, &status, WNOHANG) != child; left_ns -= NAP_NS) {
        if (left_ns <= 0)
            return PROCESS_OVERDUE;
        struct timespec nap = clock_timespec(NAP_NS);
        int caught = sigtimedwait(signals, NULL, &nap);
        if (caught > 0 && caught != SIGCHLD)
            return PROCESS_INTERRUPTED;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int process_run(const char *const *argv, struct streams streams, int64_t limit_ns)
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
    int failure = spawn(argv, streams, &before, &child);
    int status = failure ? PROCESS_NOT_STARTED : await(child, &signals, limit_ns);
    if (status == PROCESS_OVERDUE || status == PROCESS_INTERRUPTED) {
        kill(-child, SIGTERM);
        bool ended = await(child, &signals, GRACE_NS) >= 0;
        kill(-child, SIGKILL);
        if (!ended)
            waitpid(child, NULL, 0);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return status;
}
