#include "measure/device_gather.h"

#include "compute/device.h"
#include "mpi/gpu_support.h"
#include "mpi/world.h"
#include "mpi/world_mpi.h"

#include <stdlib.h>

static bool take_device(const struct world *world, int count, struct rank_device *device,
                        struct error *error)
{
    device->view = device_view_read("");
    struct device_view *views = world_gather_on_node(world, &device->view, sizeof *views);
    int number =
        device_view_choose(views, world->node_ranks, world->node_rank, count, &device->shared);
    free(views);
    device->number = number;
    return device_open(number, &device->launch_ns, error);
}

static bool agree(const struct world *world, bool ok, struct error *error)
{
    return world_agree(world, ok || error_prefix(error, "rank %d: ", world->rank), error);
}

bool device_gather(const struct world *world, const struct parameters *params,
                   struct rank_device *device, struct run *run, struct error *error)
{
    *device = (struct rank_device){.number = NONE};
    if (params->compute == ON_HOST && params->memory == ON_HOST)
        return true;
    int count;
    bool ok =
        agree(world, device_count(&count, error), error) &&
        agree(world, take_device(world, count, device, error), error) &&
        (params->memory == ON_HOST || world_agree(world, gpu_support_check(run, error), error));
    if (params->compute == ON_HOST)
        device->launch_ns = 0;
    return ok;
}
