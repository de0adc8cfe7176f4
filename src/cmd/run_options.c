#include "cmd/run_options.h"

#include "base/clock.h"
#include "compute/kernel.h"
#include "node/topology.h"
#include "plan/settings.h"

#include <stdlib.h>
#include <string.h>

#define POLL_INTERVAL_NS (50 * US)

static bool parse_times(const char *text, void *value, struct error *error)
{
    return units_parse_steps(text, units_parse_duration, value, error);
}

static bool parse_sizes(const char *text, void *value, struct error *error)
{
    return units_parse_steps(text, units_parse_size, value, error);
}

static bool parse_compute(const char *text, void *value, struct error *error)
{
    struct compute_steps *steps = value;
    *steps = (struct compute_steps){.given = true, .match = text_equal(text, "match")};
    return steps->match || parse_times(text, &steps->times, error);
}

static bool parse_precision(const char *text, void *value, struct error *error)
{
    char *end;
    double precision = *(double *)value = strtod(text, &end);
    return (!*end && precision >= 1e-6 && precision <= 10) ||
           error_usage(error,
                       "'%.60s' will not do. Give a half-width from 0.000001 to 10, such as 0.05.",
                       text);
}

static bool parse_kernel(const char *text, void *value, struct error *error)
{
    *(const char **)value = text;
    if (kernel_find(text))
        return true;
    struct pool pool = {0};
    const char *names = "";
    for (size_t i = 0; kernel_at(i); i++)
        names = text_join(&pool, names, "|", kernel_at(i)->name);
    error_usage(error, "'%.60s' is unknown. Give one of %s.", text, names);
    text_release(&pool);
    return false;
}

static bool parse_progress(const char *text, void *value, struct error *error)
{
    struct progress_setting *progress = value;
    *progress = (struct progress_setting){PROGRESS_POLL, POLL_INTERVAL_NS};
    if (text_starts(text, "poll:"))
        return units_parse_duration(text + strlen("poll:"), &progress->interval_ns, error);
    if (text_equal(text, "poll"))
        return true;
    progress->mode = text_equal(text, "thread") ? PROGRESS_THREAD : PROGRESS_NONE;
    return text_equal(text, "thread") || text_equal(text, "none") ||
           error_usage(error, "'%.60s' is unknown. Give none, poll, poll:100us or thread.", text);
}

static bool parse_root(const char *text, void *value, struct error *error)
{
    *(int64_t *)value = ROOT_ROTATING;
    return text_equal(text, "rotate") ||
           options_parse_count(text, 0, RUN_RANKS_MAX - 1, value, error);
}

#define AT(type, member) OPTION_##type, .offset = offsetof(struct settings, member)

const struct option_row run_options[] = {
    {"collective", 'C', "LIST", "names with commas, or all (see --list)", AT(TEXT, collectives),
     .heading = "Common options:"},
    {"calibration", 'b', "FILE", "from bench_raw_estim (bench_raw_estim.out, if it is here)",
     AT(TEXT, calibration)},
    {"output", 'o', "NAME", "write NAME_raw.dat (out)", AT(TEXT, output)},
    {"time-steps", 'T', NULL, "step by time, 125us:16ms (the default)", AT(FLAG, time_steps)},
    {"sizes", 'm', "STEPS", "step by bytes of one rank's block: 4K or 4K,1M or 4:1M",
     AT(CUSTOM, sizes), .parse = parse_sizes},
    {"quick", 0, NULL, "a 4 x 4 grid and a looser precision", AT(FLAG, quick)},
    {"time-limit", 0, "DURATION", "cap on the whole run, such as 90s or 5min",
     AT(DURATION, time_limit_ns)},

    {"comm-times", 0, "STEPS", "2ms or 1ms,4ms or 125us:16ms", AT(CUSTOM, comm_times),
     .parse = parse_times, .heading = "The grid:"},
    {"comp-times", 0, "STEPS", "the same, or match for the diagonal only", AT(CUSTOM, compute),
     .parse = parse_compute},
    {"precision", 0, "X", "half-width sought for the overhead ratio (0.05)", AT(CUSTOM, precision),
     .parse = parse_precision},
    {"replay", 0, "RAW", "the same sizes and total work as that run", AT(TEXT, replay)},
    {"resume", 0, NULL, "go on with an interrupted output", AT(FLAG, resume)},

    {"kernel", 0, "NAME", "gemm (default), triad or stencil", AT(CUSTOM, kernel),
     .parse = parse_kernel, .heading = "Compute and progress:"},
    {"threads", 0, "N", "for each rank (OMP_NUM_THREADS, or one on each core)", AT(COUNT, threads),
     .least = 1, .most = CPUS_MAX},
    {"spare-core", 0, NULL, "keep one core of each rank free of compute", AT(FLAG, spare_core)},
    {"progress", 0, "MODE", "none (default), poll, poll:100us or thread", AT(CUSTOM, progress),
     .parse = parse_progress},
    {"persistent", 0, NULL, "use persistent requests", AT(FLAG, persistent)},
    {"loop", 0, "N", "run N steps back to back in each sample, as a program would (1)",
     AT(COUNT, loop), .least = 1, .most = LOOP_MAX},

    {"datatype", 0, SETTINGS_DATATYPES, "auto is byte, or float in a reduction",
     AT(CHOICE, datatype), .heading = "What is sent:"},
    {"op", 0, SETTINGS_REDUCTIONS, "the reduction (sum)", AT(CHOICE, reduction)},
    {"root", 0, "RANK", "a rank (0), or rotate", AT(CUSTOM, root), .parse = parse_root},
    {"in-place", 0, NULL, "use MPI_IN_PLACE", AT(FLAG, in_place)},
    {"strided", 0, NULL, "a derived type: every second element", AT(FLAG, strided)},
    {"uneven", 0, NULL, "uneven counts in the v and w forms", AT(FLAG, uneven)},
    {"cold", 0, NULL, "buffers that are in no cache", AT(FLAG, cold)},
    {"communicators", 0, "N", "at work at once (1)", AT(COUNT, communicators), .least = 1,
     .most = COMMUNICATORS_MAX},
    {"grid-dims", 0, "N", "most axes of the neighbourhood grid (3)", AT(COUNT, grid_dimensions),
     .least = 1, .most = GRID_DIMENSIONS_MAX},

    {"max-memory", 0, "SIZE", "budget for buffers on each node (80% of what is free)",
     AT(SIZE, max_memory_bytes), .heading = "Other:"},
    {"watchdog", 0, "DURATION", "end the job when a collective is this much overdue (30s)",
     AT(DURATION, watchdog_ns)},
    {"no-check", 0, NULL, "do not check payloads", AT(FLAG, no_check)},
    {"seed", 0, "N", "of the shuffled order (1)", AT(COUNT, seed), .least = 0, .most = INT32_MAX},
    {"show-placement", 0, NULL, "print every thread's CPU, and exit", AT(FLAG, show_placement)},
    {"dry-run", 0, NULL, "check the options, print the library and settings, and exit",
     AT(FLAG, dry_run)},
    {"list", 0, NULL, "print the names of the collectives", AT(FLAG, list)},
    {0},
};
