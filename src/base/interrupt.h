/* SIGUSR1 asks for a clean stop. It is the one signal that every launcher forwards. */
#ifndef NBC_BASE_INTERRUPT_H
#define NBC_BASE_INTERRUPT_H

#include <stdbool.h>

/* Call it again after MPI_Init, which may install its own handler. Also turns a file that grows
 * past its rlimit from a fatal signal into a write error. */
void interrupt_listen(void);

bool interrupt_requested(void);

/* As under nohup. Such a signal must stay ignored. */
bool interrupt_is_ignored(int signal);

#endif
