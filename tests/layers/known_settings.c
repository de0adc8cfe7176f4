/* The known-answer layer's settings, read once from the environment. */
#include <pthread.h>

#include "environment.h"
#include "known.h"

static const char *const mode_names[] = {
    [MODE_NONE] = "none",           [MODE_OFFLOAD] = "offload",
    [MODE_CALL] = "call",           [MODE_WAIT] = "wait",
    [MODE_FRACTION] = "fraction",   [MODE_STEAL] = "steal",
    [MODE_POLL] = "poll",           [MODE_THREAD] = "thread",
    [MODE_SLOW_RANK] = "slow-rank", NULL,
};

static const char *const message_names[] = {"free", "sent", "received", NULL};

static const char *const variables[] = {
    "KNOWN_MODE",
    "KNOWN_MESSAGES",
    "KNOWN_LATENCY_US",
    "KNOWN_MB_PER_S",
    "KNOWN_FRACTION",
    "KNOWN_POLL_GAP_US",
    "KNOWN_RANK",
    "KNOWN_CLOCK_OFFSET_S",
    "KNOWN_CLOCK_PPM",
    "KNOWN_NOISE",
    "KNOWN_TRACE",
    "KNOWN_CLOCK_READ_US",
    "KNOWN_STEAL_DELAY_US",
    "KNOWN_NO_DATA",
    "KNOWN_SYNC_US",
    "KNOWN_BLOCKING_FILES",
    NULL,
};

static struct settings settings;

/* -1 in a process that is no rank, such as the launcher itself. */
static int rank_from_launcher(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", NULL};
    for (const char *const *name = names; *name; name++)
        if (getenv(*name))
            return environment_integer(*name, 0, 0);
    return -1;
}

static void read_settings(void)
{
    environment_refuse_others("KNOWN_", variables);
    settings = (struct settings){
        .mode = (enum mode)environment_choice("KNOWN_MODE", mode_names),
        .messages = (enum messages)environment_choice("KNOWN_MESSAGES", message_names),
        .moves_no_data = environment_integer("KNOWN_NO_DATA", 0, 0),
        .blocking_files_cost = environment_integer("KNOWN_BLOCKING_FILES", 1, 0),
        .latency_ns = 1e3 * environment_number("KNOWN_LATENCY_US", 50, 0, 1e9),
        .ns_per_byte = 1e3 / environment_number("KNOWN_MB_PER_S", 2, 1e-3, 1e12),
        .fraction = environment_number("KNOWN_FRACTION", 0.5, 0, 1),
        .poll_gap_ns = (int64_t)(1e3 * environment_number("KNOWN_POLL_GAP_US", 300, 1, 1e9)),
        .is_chosen_rank = environment_integer("KNOWN_RANK", 1, 0) == rank_from_launcher(),
        .clock_offset_ns =
            (int64_t)(1e9 * environment_number("KNOWN_CLOCK_OFFSET_S", 0, -1e9, 1e9)),
        .clock_drift = 1e-6 * environment_number("KNOWN_CLOCK_PPM", 0, -1e5, 1e5),
        .clock_read_ns = (int64_t)(1e3 * environment_number("KNOWN_CLOCK_READ_US", 0, 0, 1e3)),
        .steal_delay_ns = (int64_t)(1e3 * environment_number("KNOWN_STEAL_DELAY_US", 20, 1, 1e5)),
        .sync_ns = (int64_t)(1e3 * environment_number("KNOWN_SYNC_US", 0, 0, 1e9)),
        .noise_seed = environment_integer("KNOWN_NOISE", 0, 0),
        .trace_prefix = getenv("KNOWN_TRACE"),
    };
}

const struct settings *settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
