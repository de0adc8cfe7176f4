#include "base/launcher.h"

#include <stdlib.h>

/* An mpiexec inside a Slurm job passes Slurm's variables on, and srun sets PMI's: order matters. */
static const struct {
    const char *sign;
    struct launcher launcher;
} known[] = {
    {"OMPI_COMM_WORLD_SIZE",
     {"Open MPI's mpiexec", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}},
    {"MPI_LOCALNRANKS", {"Hydra's mpiexec", "PMI_RANK", "PMI_SIZE"}},
    {"SLURM_STEP_NUM_TASKS", {"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}},
    {NULL, {"no known launcher", "PMI_RANK", "PMI_SIZE"}},
};

const struct launcher *launcher_detect(void)
{
    int i = 0;
    while (known[i].sign && !getenv(known[i].sign))
        i++;
    return &known[i].launcher;
}

bool launcher_is_present(const struct launcher *launcher)
{
    return getenv(launcher->rank_variable) || getenv("PMIX_RANK");
}

static int64_t number(const char *variable, int64_t otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

int64_t launcher_rank(const struct launcher *launcher)
{
    return number(launcher->rank_variable, 0);
}

int64_t launcher_size(const struct launcher *launcher)
{
    return number(launcher->size_variable, 1);
}
