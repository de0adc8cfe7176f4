#include "node/environment.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { VARIABLES_MAX = 1000 };

static const char *const settings[] = {
    "OMPI_MCA_*", "OPAL_*", "PRTE_MCA_*", "MPIR_CVAR_*", "MPICH_*", "I_MPI_*",    "MV2_*",
    "MVP_*",      "UCX_*",  "UCC_*",      "HCOLL_*",     "SHARP_*", "FI_*",       "PSM2_*",
    "PSM3_*",     "OMP_*",  "GOMP_*",     "KMP_*",       "HWLOC_*", "LD_PRELOAD", NULL,
};

static const char *const job[] = {
    "SLURM_JOB_ID",       "SLURM_JOB_NODELIST",  "SLURM_JOB_PARTITION",
    "SLURM_CLUSTER_NAME", "SLURM_CPUS_PER_TASK", "SLURM_TASKS_PER_NODE",
    "SLURM_DISTRIBUTION", "SLURM_CPU_BIND_TYPE", "SLURM_MPI_TYPE",
    "PBS_JOBID",          "LSB_JOBID",           NULL,
};

static const char *const left_out[] = {
    /* Secrets and addresses. */
    "*KEY*",
    "*TOKEN*",
    "*SECRET*",
    "*PASSW*",
    "*CRED*",
    "*AUTH*",
    "*UUID*",
    "*_URI*",
    "*_ADDR",
    "*_ADDRESS",
    "*HOSTNAME*",
    "*_PORT",
    /* What launchers and libraries set anew for each job, Open MPI's job key among it. */
    "OMPI_MCA_orte_*",
    "OMPI_MCA_ess*",
    "OMPI_MCA_pmix*",
    "OMPI_MCA_plm*",
    "OMPI_MCA_initial_wdir",
    "OMPI_MCA_shmem_RUNTIME_*",
    "OMPI_MCA_num_procs",
    "OMPI_MCA_cpu_type",
    "OPAL_USER_PARAMS_GIVEN",
    "OPAL_SYS_PARAMS_GIVEN",
    "PRTE_MCA_plm*",
    "PRTE_MCA_ess*",
    "I_MPI_HYDRA_*",
    "I_MPI_INFO_*",
    "I_MPI_PIN_INFO",
    "I_MPI_PIN_MAPPING",
    "*_REGISTERED_LIB*",
    "OMPI_MCA_PREFIXES",
    NULL,
};

static bool matches(const char *const *patterns, const char *name, int flags)
{
    while (*patterns && fnmatch(*patterns, name, flags) != 0)
        patterns++;
    return *patterns != NULL;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void environment_record(struct run *run, char *const *variables)
{
    struct pool copies = {0};
    for (; *variables; variables++)
        text_format(&copies, "%s", *variables);
    if (copies.texts.at)
        qsort(copies.texts.at, (size_t)copies.texts.count, sizeof(char *), by_name);
    LIST_EACH (copy, copies.texts) {
        char *value = *copy;
        const char *name = strsep(&value, "=");
        if (!value || !*value || run->facts.count >= VARIABLES_MAX)
            continue;
        if (matches(job, name, 0))
            run_add_fact(run, "job", name, value);
        else if (matches(settings, name, 0) && !matches(left_out, name, FNM_CASEFOLD) &&
                 !strstr(value, "://"))
            run_add_fact(run, "env", name, value);
    }
    text_release(&copies);
}
