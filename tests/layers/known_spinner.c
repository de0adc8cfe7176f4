/* A thread that spins on the main thread's CPU, like a badly placed progress thread. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>

#include "environment.h"
#include "known.h"

enum { LOOK_EVERY_NS = 100000, STAT_PROCESSOR_FIELD = 39 };

static int followed_stat;

/* Where the followed thread last ran, or -1. Its affinity would not tell, if it is unbound. */
static int followed_cpu(void)
{
    char text[2048];
    ssize_t length = pread(followed_stat, text, sizeof text - 1, 0);
    if (length <= 0)
        return -1;
    text[length] = '\0';
    /* Field 2, the command in brackets, may itself hold spaces. */
    const char *place = strrchr(text, ')');
    for (int field = 2; place && field < STAT_PROCESSOR_FIELD; field++)
        place = strchr(place + 1, ' ');
    return place ? (int)strtol(place, NULL, 10) : -1;
}

static void *follow(void *unused)
{
    for (;;) {
        int cpu = followed_cpu();
        if (cpu >= 0 && cpu != sched_getcpu()) {
            cpu_set_t cpus;
            CPU_ZERO(&cpus);
            CPU_SET(cpu, &cpus);
            sched_setaffinity(0, sizeof cpus, &cpus);
        }
        spin_until(true_now_ns() + LOOK_EVERY_NS);
    }
    return unused;
}

void spinner_start(void)
{
    pthread_t thread;
    followed_stat = open("/proc/thread-self/stat", O_RDONLY | O_CLOEXEC);
    if (followed_cpu() < 0 || pthread_create(&thread, NULL, follow, NULL) != 0)
        layer_fail("cannot start a thread that follows the main one");
    pthread_detach(thread);
}
