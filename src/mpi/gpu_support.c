#include "mpi/gpu_support.h"

#include "compute/device.h"
#include "mpi/world.h"
#include "mpi/world_mpi.h"

#include <dlfcn.h>
#include <stdlib.h>

/* 1 or 0, or NONE when the library has no call to ask with. */
static int ask(const struct device_maker *maker)
{
    /* This one first: MPIX_Query_cuda_support can fail an assertion in MPICH 3.4. */
    int (*query_type)(int, int *) =
        (int (*)(int, int *))dlsym(RTLD_DEFAULT, "MPIX_GPU_query_support");
    int supported;
    if (query_type && query_type(maker->mpich_type, &supported) == MPI_SUCCESS)
        return supported != 0;
    for (const char *const *name = maker->queries; *name; name++) {
        int (*query)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, *name);
        if (query)
            return query() != 0;
    }
    return NONE;
}

bool gpu_support_check(struct run *run, struct error *error)
{
    const struct device_maker *maker = device_maker();
    int answer = maker ? ask(maker) : NONE;
    if (maker && answer == 0)
        return error_set(error,
                         "%s says that it takes no buffers on %s GPUs, and would crash on them. "
                         "Use --memory host, or load a GPU-aware MPI. Some need that switched on, "
                         "as with MPICH_GPU_SUPPORT_ENABLED=1 in Cray MPICH, I_MPI_OFFLOAD=1 in "
                         "Intel MPI, or OMPI_MCA_opal_cuda_support=1 in Open MPI.",
                         world_library(&run->pool), maker->name);
    run_add_note(run, (struct note){NONE, NOTE_DEVICE_BUFFERS, .figures = {answer == 1}});
    return true;
}

/* Open MPI's own non-blocking reductions compute on the host, straight from the buffers. UCC takes
 * over all of them but the scans. */
struct device_limits gpu_support_limits(const struct world *world, struct pool *pool)
{
    const struct device_maker *maker = offload_devices() > 0 ? device_maker() : NULL;
    const char *ucc = getenv("OMPI_MCA_coll_ucc_enable");
    bool limited = maker && text_starts(world_library(pool), "Open MPI") && ask(maker) != 0;
    int64_t on_any_rank[] = {limited, limited && !(ucc && text_equal(ucc, "1"))};
    world_max(world, on_any_rank, 2);
    return (struct device_limits){.no_reductions = on_any_rank[1],
                                  .no_scans = on_any_rank[0],
                                  .no_one_sided = on_any_rank[0]};
}
