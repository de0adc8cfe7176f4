#include "compute/rates.h"

#include "analysis/stats.h"
#include "compute/kernel.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define SLOW 1.1      /* times the median core */
#define UNSTEADY 0.15 /* interquartile range over the median */

/* Returns how many cores it named. */
static int print_remarks(FILE *out, const struct rate *rates, int64_t cores)
{
    double *times = NEW(double, cores);
    for (int64_t core = 0; core < cores; core++)
        times[core] = rates[core].alone_ns;
    stats_sort(times, cores);
    double typical = times[(cores - 1) / 2];
    free(times);
    int named = 0;
    for (const struct rate *rate = rates; rate < rates + cores; rate++) {
        double spread = fmax(rate->alone_spread, rate->busy_spread);
        if (rate->alone_ns > SLOW * typical)
            fprintf(out,
                    "CPU %" PRId64 " is slow: %s takes %.0f%% longer than on the median core.\n",
                    rate->cpu, rate->kernel, 100 * (rate->alone_ns / typical - 1));
        if (spread > UNSTEADY)
            fprintf(out, "CPU %" PRId64 " is unsteady: its %s times spread over %.0f%%.\n",
                    rate->cpu, rate->kernel, 100 * spread);
        named += rate->alone_ns > SLOW * typical || spread > UNSTEADY;
    }
    return named;
}

void rates_print(FILE *out, const struct calibration *calibration)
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
    int named = 0;
    for (const struct rate *rate = rates; rate < end; rate += cores)
        named += print_remarks(out, rate, cores);
    fputs(named ? "Another process, a power cap or a different kind of core may be the cause. Try "
                  "an idle node.\n"
                : "No core is slow or unsteady.\n",
          out);
}
