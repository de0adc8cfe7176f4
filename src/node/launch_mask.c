#include "node/launch_mask.h"

#include "config.h"
#include "node/topology.h"

#include <sched.h>

#ifdef HAVE_PREINIT_ARRAY

/* Written once, before any library starts: there is nowhere else to keep it. */
static cpu_set_t launched[CPUS_MAX / CPU_SETSIZE];

static void remember(void)
{
    sched_getaffinity(0, sizeof launched, launched);
}

/* A constructor would run after libgomp's. */
__attribute__((section(".preinit_array"), used)) static void (*const hook)(void) = remember;

void launch_mask_restore(void)
{
    if (CPU_COUNT_S(sizeof launched, launched) > 0)
        sched_setaffinity(0, sizeof launched, launched);
}

#else

/* Built as a shared object, as simulators do: the mask is the host program's affair. */
void launch_mask_restore(void)
{
}

#endif
