#include "plan/settings.h"

#include "base/clock.h"

#include <inttypes.h>
#include <string.h>

struct settings settings_defaults(void)
{
    return (struct settings){.output = "out",
                             .kernel = "gemm",
                             .seed = 1,
                             .loop = 1,
                             .communicators = 1,
                             .grid_dimensions = 3,
                             .watchdog_ns = 30 * SECOND};
}

static struct steps default_times(bool quick)
{
    struct steps steps = {0};
    for (int64_t ns = 125 * US; ns <= 16 * MS; ns *= quick ? 4 : 2)
        steps.at[steps.count++] = ns;
    return steps;
}

static int64_t longest(const struct steps *steps)
{
    return steps->count ? steps->at[steps->count - 1] : 0;
}

bool settings_complete(struct settings *settings, struct error *error)
{
    bool by_time = settings->time_steps || settings->comm_times.count;
    if (by_time && settings->sizes.count)
        return error_usage(
            error,
            "-m steps by size, while -T and --comm-times step by time. Give one or the other.");
    if (settings->replay &&
        (settings->comm_times.count || settings->sizes.count || settings->compute.given))
        return error_usage(error, "--replay takes its sizes and work from the earlier run. Leave "
                                  "out -m, --comm-times and --comp-times.");
    if (longest(&settings->comm_times) > 60 * SECOND ||
        longest(&settings->compute.times) > 60 * SECOND)
        return error_usage(
            error, "a time step is past the limit of 60s. Give shorter times, such as 2ms.");
    if (!settings->sizes.count && !settings->comm_times.count)
        settings->comm_times = default_times(settings->quick);
    if (!settings->compute.given)
        settings->compute.times = default_times(settings->quick);
    if (settings->precision == 0)
        settings->precision = (settings->quick ? 2 : 1) * SETTINGS_PRECISION;
    return true;
}

const char *settings_progress_name(const struct settings *settings, struct pool *pool)
{
    if (settings->progress.mode == PROGRESS_POLL)
        return text_format(pool, "poll:%.10gus", (double)settings->progress.interval_ns / 1e3);
    return settings->progress.mode == PROGRESS_THREAD ? "thread" : "none";
}

const char *settings_word(const char *choices, int64_t index, struct pool *pool)
{
    for (; index > 0; index--)
        choices = strchr(choices, '|') + 1;
    return text_format(pool, "%.*s", (int)strcspn(choices, "|"), choices);
}

static void record_steps(struct run *run, const char *key, const struct steps *steps, double scale,
                         const char *unit)
{
    const char *list = "";
    for (int i = 0; i < steps->count; i++)
        list = text_join(&run->pool, list, ",",
                         text_format(&run->pool, "%.16g%s", (double)steps->at[i] / scale, unit));
    if (*list)
        run_add_fact(run, "setting", key, list);
}

void settings_record(const struct settings *settings, struct run *run)
{
    struct pool *pool = &run->pool;
    const char *collectives = "";
    LIST_EACH (series, run->series)
        collectives = text_join(pool, collectives, ",", series->collective);
#define NUMBER(value) text_format(pool, "%" PRId64, value)
#define FLAG(value) ((value) ? "yes" : "no")
    const char *const facts[][2] = {
        {"collectives", collectives},
        {"kernel", settings->kernel},
        {"progress", settings_progress_name(settings, pool)},
        {"persistent", FLAG(settings->persistent)},
        {"spare_core", FLAG(settings->spare_core)},
        {"precision", text_format(pool, "%g", settings->precision)},
        {"seed", NUMBER(settings->seed)},
        {"datatype", settings_word(SETTINGS_DATATYPES, settings->datatype, pool)},
        {"reduction", settings_word(SETTINGS_REDUCTIONS, settings->reduction, pool)},
        {"root", settings->root == ROOT_ROTATING ? "rotate" : NUMBER(settings->root)},
        {"in_place", FLAG(settings->in_place)},
        {"strided", FLAG(settings->strided)},
        {"cold", FLAG(settings->cold)},
        {"uneven", FLAG(settings->uneven)},
        {"communicators", NUMBER(settings->communicators)},
        {"grid_dimensions", NUMBER(settings->grid_dimensions)},
        {"payload_check", FLAG(!settings->no_check)},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        run_add_fact(run, "setting", facts[i][0], facts[i][1]);
    if (settings->loop > 1)
        run_add_fact(run, "setting", "loop", NUMBER(settings->loop));
    if (settings->replay) {
        run_add_fact(run, "setting", "replay", settings->replay);
        return;
    }
    record_steps(run, "comm_times", &settings->comm_times, 1e3, "us");
    record_steps(run, "sizes", &settings->sizes, 1, "");
    record_steps(run, "comp_times", &settings->compute.times, 1e3, "us");
    if (settings->compute.match)
        run_add_fact(run, "setting", "comp_times", "match");
}
