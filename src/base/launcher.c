#include "base/launcher.h"

#include <stdlib.h>
#include <string.h>

#define OWN_MPIEXEC \
    "Use the mpiexec of that library, or rebuild with MPICC= set to the launcher's MPI."

/* An mpiexec inside a Slurm job passes Slurm's variables on, and srun sets PMI's: order matters. */
static const struct {
    const char *sign;
    struct launcher launcher;
} known[] = {
    {"OMPI_COMM_WORLD_SIZE",
     {"Open MPI's mpiexec", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
      "mpiexec --map-by slot:PE=CORES --bind-to core", "mpiexec --map-by ppr:RANKS:node",
      OWN_MPIEXEC}},
    {"MPI_LOCALNRANKS",
     {"Hydra's mpiexec", "PMI_RANK", "PMI_SIZE",
      "mpiexec -bind-to core:CORES (Intel MPI: -genv I_MPI_PIN_DOMAIN CORES)", "mpiexec -ppn RANKS",
      OWN_MPIEXEC}},
    {"SLURM_STEP_NUM_TASKS",
     {"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS",
      "srun --cpus-per-task=CORES --cpu-bind=cores --hint=nomultithread",
      "srun --ntasks-per-node=RANKS",
      "Use srun --mpi=pmix for Open MPI, or srun --mpi=pmi2 for MPICH and its kin."}},
    {NULL,
     {"no known launcher", "PMI_RANK", "PMI_SIZE", "your launcher's option for cores per rank",
      "your launcher's option for ranks per node", OWN_MPIEXEC}},
};

const struct launcher *launcher_detect(void)
{
    int i = 0;
    while (known[i].sign && !getenv(known[i].sign))
        i++;
    return &known[i].launcher;
}

const struct launcher *launcher_named(const char *name)
{
    int i = 0;
    while (known[i].sign && strcmp(known[i].launcher.name, name) != 0)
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
