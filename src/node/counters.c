#include "node/counters.h"

#include "base/units.h"
#include "node/sysfile.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void read_cpu_use(const char *root, int64_t counters[COUNTERS])
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, STATES };
    FILE *file = sysfile_open(root, "/proc/stat");
    char line[256];
    if (file && fgets(line, sizeof line, file) && text_starts(line, "cpu ")) {
        int64_t ticks[STATES];
        char *at = line + 4;
        counters[COUNTER_ALL_TICKS] = 0;
        for (int state = 0; state < STATES; state++)
            counters[COUNTER_ALL_TICKS] += ticks[state] = strtoll(at, &at, 10);
        counters[COUNTER_USER_TICKS] = ticks[USER] + ticks[NICE];
        counters[COUNTER_SYSTEM_TICKS] = ticks[SYSTEM] + ticks[IRQ] + ticks[SOFTIRQ];
        counters[COUNTER_STEAL_TICKS] = ticks[STEAL];
    }
    if (file)
        fclose(file);
}

/* RDMA traffic bypasses the kernel's interfaces. Its counters count four bytes at a time.
 * /proc/net/dev follows the network namespace, which /sys need not. */
static void read_network(const char *root, int64_t counters[COUNTERS])
{
    enum { RECEIVED = 0, SENT = 8 };
    int64_t received = sysfile_times(
        sysfile_sum(root, "/sys/class/infiniband/*/ports/*/counters/port_rcv_data", ""), 4);
    int64_t sent = sysfile_times(
        sysfile_sum(root, "/sys/class/infiniband/*/ports/*/counters/port_xmit_data", ""), 4);
    FILE *file = sysfile_open(root, "/proc/net/dev");
    char line[512];
    while (file && fgets(line, sizeof line, file)) {
        char *at = line;
        const char *name = strsep(&at, ":");
        if (!at || text_equal(name + strspn(name, " "), "lo"))
            continue;
        int64_t columns[SENT + 1];
        for (int column = 0; column <= SENT; column++)
            columns[column] = strtoll(at, &at, 10);
        received = sysfile_plus(received, columns[RECEIVED]);
        sent = sysfile_plus(sent, columns[SENT]);
    }
    if (file)
        fclose(file);
    counters[COUNTER_RECEIVED_BYTES] = received;
    counters[COUNTER_SENT_BYTES] = sent;
}

void counters_read(const char *root, int cpu, int64_t counters[COUNTERS])
{
    for (int counter = 0; counter < COUNTERS; counter++)
        counters[counter] = NONE;
    read_cpu_use(root, counters);
    read_network(root, counters);
#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d/"
    counters[COUNTER_FREQUENCY_KHZ] =
        sysfile_number(root, "", CPU_FOLDER "cpufreq/scaling_cur_freq", cpu);
    counters[COUNTER_THROTTLES] = sysfile_plus(
        sysfile_number(root, "", CPU_FOLDER "thermal_throttle/package_throttle_count", cpu),
        sysfile_number(root, "nr_throttled ", "/sys/fs/cgroup/cpu.stat"));
    int64_t total = sysfile_number(root, "MemTotal:", "/proc/meminfo"),
            available = sysfile_number(root, "MemAvailable:", "/proc/meminfo");
    if (available != NONE && total >= available)
        counters[COUNTER_MEMORY_BYTES] = (total - available) * KIB;
    counters[COUNTER_READ_BYTES] =
        sysfile_times(sysfile_number(root, "pgpgin ", "/proc/vmstat"), KIB);
    counters[COUNTER_WRITTEN_BYTES] =
        sysfile_times(sysfile_number(root, "pgpgout ", "/proc/vmstat"), KIB);
    /* Packages only: a name with two colons is a part of one. */
    counters[COUNTER_ENERGY_UJ] =
        sysfile_sum(root, "/sys/class/powercap/intel-rapl:*/energy_uj", "*/intel-rapl:*:*");
}

int64_t counters_switches(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nivcsw;
}
