/* bench_raw_estim: calibrates the compute kernels on each core, with no MPI in the process. */
#include "base/clock.h"
#include "base/interrupt.h"
#include "cmd/program.h"
#include "compute/calibrate.h"
#include "compute/calibration_report.h"
#include "data/output_file.h"
#include "node/launch_mask.h"

#include <unistd.h>

static const struct option_row options[] = {{0}};

static const struct program program = {
    .name = "bench_raw_estim",
    .usage =
        "Usage: bench_raw_estim [FILE]\n"
        "Measures each compute kernel on every core that it may use, alone and with all cores\n"
        "busy, and stores the rates in FILE (" CALIBRATION_DEFAULT_PATH
        "). Run it on an idle compute node.\n\n",
    .options = options,
};

struct job {
    struct placement placement;
    struct calibration calibration;
    bool ok;
    struct error *error;
};

static void lead_team(struct team *team, void *context)
{
    struct job *job = context;
    job->ok = team_ready(team, job->error) &&
              calibrate(team, &job->placement, &job->calibration, job->error);
}

static bool measure(struct job *job, const struct topology *topology)
{
    struct cpu_set mask = topology_mask(topology);
    placement_choose(topology, &mask, 1, 0, 0, false, &job->placement);
    if (!topology_is_real(topology))
        return error_set(job->error,
                         "hwloc describes another machine, so no thread can be pinned. Unset "
                         "HWLOC_XMLFILE and HWLOC_SYNTHETIC, or set HWLOC_THISSYSTEM=1.");
    team_run(&(struct team_plan){.topology = topology,
                                 .placement = &job->placement,
                                 .busy = placement_cpus(&job->placement)},
             lead_team, job);

    char host[256] = "";
    gethostname(host, sizeof host - 1);
    struct pool *pool = &job->calibration.pool;
    *LIST_ADD(job->calibration.machines) = (struct machine){
        .host = text_clean(text_format(pool, "%s", host)),
        .cpu_model = text_clean(text_format(pool, "%s", topology_cpu_model(topology))),
        .isa = kernel_isa_name(kernel_isa_best()),
        .cores = job->placement.threads,
        .unix_ns = clock_read_ns(CLOCK_REALTIME),
        .state = "complete"};
    return job->ok;
}

static bool estimate(const char *path, struct error *error)
{
    struct job job = {.error = error};
    struct output_file file;
    struct topology *topology = NULL;
    bool ok = output_file_create(&file, path, error) && (topology = topology_load(error)) &&
              measure(&job, topology);
    if (ok) {
        calibration_report_print(stdout, &job.calibration);
        record_write(&calibration_format, file.file, &job.calibration, &(struct record_cursor){0});
        ok = output_file_publish(&file, error);
    }
    if (ok && file.backup)
        printf("The earlier %s is now %s.\n", path, file.backup);
    struct error later;
    ok &= output_file_close(&file, ok ? error : &later);
    if (ok)
        printf("Wrote %s.\n", path);
    topology_release(topology);
    calibration_release(&job.calibration);
    return ok;
}

int main(int argc, char **argv)
{
    (void)argc;
    launch_mask_restore();
    interrupt_listen();
    struct error error;
    struct arguments arguments;
    bool ok = options_parse((struct option_set){options, NULL}, (struct option_set){0}, argv,
                            &arguments, &error);
    options_end_at_operands(&arguments);
    if (ok && !program_informs(&program, &arguments)) {
        int64_t count = arguments.operands.list.count;
        ok = count <= 1 ? estimate(count ? arguments.operands.list.at[0] : CALIBRATION_DEFAULT_PATH,
                                   &error)
                        : error_usage(&error, "more than one file was named. Give one, or none.");
    }
    options_release(&arguments);
    return program_end(&program, ok, &error);
}
