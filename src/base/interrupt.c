#include "base/interrupt.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t requested;

static void request(int number)
{
    (void)number;
    requested = 1;
}

bool interrupt_is_ignored(int signal)
{
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void interrupt_listen(void)
{
    if (!interrupt_is_ignored(SIGUSR1))
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = request, .sa_flags = SA_RESTART},
                  NULL);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

bool interrupt_requested(void)
{
    return requested;
}
