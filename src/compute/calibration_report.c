#include "compute/calibration_report.h"

#include "analysis/stats.h"
#include "base/units.h"
#include "compute/kernel.h"

#include <inttypes.h>
#include <stdlib.h>

/* A core is slow when most kernels take this many times as long as on the median core, both alone
 * and with all cores busy. A neighbour's noise seldom lasts through all of that. */
#define SLOW 1.25

/* How many kernels find each core slow. */
static void count_slow(const struct rate *rates, int64_t cores, int64_t *counts)
{
    double *alone = NEW(double, 2 * cores), *busy = alone + cores;
    for (int64_t core = 0; core < cores; core++) {
        alone[core] = rates[core].alone_ns;
        busy[core] = rates[core].busy_ns;
    }
    stats_sort(alone, cores);
    stats_sort(busy, cores);
    for (int64_t core = 0, middle = (cores - 1) / 2; core < cores; core++)
        counts[core] += rates[core].alone_ns > SLOW * alone[middle] &&
                        rates[core].busy_ns > SLOW * busy[middle];
    free(alone);
}

static void print_slow_cores(FILE *out, const struct rate *rates, int64_t cores, int64_t kernels)
{
    int64_t *counts = NEW(int64_t, cores), slow = 0;
    for (int64_t kernel = 0; kernel < kernels; kernel++)
        count_slow(rates + kernel * cores, cores, counts);
    for (int64_t core = 0; core < cores; core++)
        if (2 * counts[core] > kernels)
            fprintf(out, "%s CPU %" PRId64,
                    slow++ ? "," : "Slower than the other cores:", rates[core].cpu);
    fputs(slow ? ".\nAnother process, a power cap or a different kind of core may be the cause. "
                 "Try an idle node.\n"
               : "No core is slow.\n",
          out);
    free(counts);
}

static void print_devices(FILE *out, const struct calibration *calibration)
{
    int64_t device = NONE;
    LIST_EACH (rate, calibration->device_rates) {
        const struct kernel *kernel = kernel_find(rate->kernel);
        if (rate->device != device)
            fprintf(out, "\nDevice %" PRId64 ": launch %s", device = rate->device,
                    units_duration((double)rate->launch_ns).text);
        fprintf(out, ", %s %.1f %s", kernel->name, kernel->unit_amount / rate->unit_ns,
                kernel->rate_name);
    }
    fputs(device == NONE ? "" : "\n\n", out);
}

void calibration_report_print(FILE *out, const struct calibration *calibration)
{
    const struct machine *machine = calibration->machines.at;
    const struct rate *rates = calibration->rates.at, *end = rates + calibration->rates.count;
    int64_t cores = machine->cores;
    fprintf(out, "%s: %s, %s, %" PRId64 " core%s\n\n     ", machine->host, machine->cpu_model,
            machine->isa, cores, text_plural(cores));
    for (const struct rate *rate = rates; rate < end; rate += cores)
        fprintf(out, "   %9s %-7s", rate->kernel, kernel_find(rate->kernel)->rate_name);
    fputs("\n  CPU", out);
    for (const struct rate *rate = rates; rate < end; rate += cores)
        fprintf(out, "   %8s %8s", "alone", "all busy");
    for (int64_t core = 0; core < cores; core++) {
        fprintf(out, "\n%5" PRId64, rates[core].cpu);
        for (const struct rate *rate = rates + core; rate < end; rate += cores) {
            double amount = kernel_find(rate->kernel)->unit_amount;
            fprintf(out, "   %8.1f %8.1f", amount / rate->alone_ns, amount / rate->busy_ns);
        }
    }
    fputs("\n\n", out);
    print_slow_cores(out, rates, cores, calibration->rates.count / cores);
    print_devices(out, calibration);
}
