#include "advise/variants.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define TRIES_MAX 32

/* What turns on a library's progress thread. Those that are built on MPICH may say so, and come
 * first. MVAPICH2 would bind the thread to its rank's one core. Open MPI has no such thread. */
static const struct {
    const char *library, *variables[2];
    const char *pinning; /* takes the threads' CPUs, where they would else be the node's last */
} progress_threads[] = {
    {"Intel", {"I_MPI_ASYNC_PROGRESS=1"}, "I_MPI_ASYNC_PROGRESS_PIN"},
    {"MVAPICH2", {"MPIR_CVAR_ASYNC_PROGRESS=1", "MV2_ENABLE_AFFINITY=0"}, NULL},
    {"MVAPICH", {"MPIR_CVAR_ASYNC_PROGRESS=1"}, NULL},
    {"MPICH", {"MPIR_CVAR_ASYNC_PROGRESS=1"}, NULL},
};

static void add(struct advice_file *tried, struct variant_options *variant_options,
                const char *name, const char *action, struct variant_options extra)
{
    int64_t index = tried->variants.count;
    variant_options[index] = extra;
    *LIST_ADD(tried->variants) =
        (struct variant){.index = index,
                         .name = name,
                         .action = action,
                         .flags = text_shell_line(&tried->pool, extra.flags),
                         .variables = text_clean(text_format(
                             &tried->pool, "%s", text_shell_line(&tried->pool, extra.variables)))};
}

static bool is_assignment(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length > 0 && text[length] == '=' && !isdigit((unsigned char)*text);
}

/* A space starts a new variable only before NAME=, so a value may hold spaces too. */
static bool add_try(struct advice_file *tried, struct variant_options *variant_options,
                    const char *text, int number, struct error *error)
{
    struct variant_options extra = {0};
    size_t count = 0;
    char *copy = text_format(&tried->pool, "%s", text);
    if (!is_assignment(copy) || strlen(copy) > 4000)
        return error_usage(error,
                           "--try: '%.60s' is not a setting of up to 4000 bytes. Give NAME=VALUE, "
                           "as in --try OMPI_MCA_btl_tcp_eager_limit=1048576.",
                           text);
    extra.variables[count++] = copy;
    for (char *space = copy; (space = strchr(space + 1, ' '));) {
        if (!is_assignment(space + 1))
            continue;
        if (count + 1 == COUNT_OF(extra.variables))
            return error_usage(error,
                               "--try: more than %zu variables at once. Export the common ones "
                               "before the launcher.",
                               count);
        *space = '\0';
        extra.variables[count++] = space + 1;
    }
    add(tried, variant_options, text_format(&tried->pool, "try%d", number),
        "post, compute and wait, with these variables set", extra);
    tried->variants.at[tried->variants.count - 1].blocking = true;
    return true;
}

static void add_library_thread(const struct capabilities *capabilities, struct advice_file *tried,
                               struct variant_options *variant_options)
{
    size_t i = 0;
    while (!strstr(capabilities->library, progress_threads[i].library))
        if (++i == COUNT_OF(progress_threads))
            return;
    struct variant_options options = {
        .variables = {progress_threads[i].variables[0], progress_threads[i].variables[1]}};
    add(tried, variant_options, "library-thread", "turn on the library's progress thread", options);
    options.flags[0] = "--spare-core";
    if (progress_threads[i].pinning && capabilities->spare_cpus) {
        options.variables[1] = text_format(&tried->pool, "%s=%s", progress_threads[i].pinning,
                                           capabilities->spare_cpus);
        options.flags[1] =
            text_format(&tried->pool, "--threads=%" PRId64, MAX(1, capabilities->threads - 1));
    }
    if (capabilities->spare_cpus)
        add(tried, variant_options, "library-thread+spare",
            "turn on the library's progress thread, and leave it a core in each rank", options);
}

static void add_threads(const struct capabilities *capabilities, struct advice_file *tried,
                        struct variant_options *variant_options)
{
    add_library_thread(capabilities, tried, variant_options);
    add(tried, variant_options, "thread", "call MPI_Test from a thread of your own",
        (struct variant_options){.flags = {"--progress", "thread"}});
    if (capabilities->spare_cpus)
        add(tried, variant_options, "thread+spare",
            "call MPI_Test from a thread of your own, on a core left for it",
            (struct variant_options){.flags = {"--progress", "thread", "--spare-core"}});
}

bool variants_list(const struct capabilities *capabilities, const struct words *tries,
                   struct advice_file *tried,
                   struct variant_options variant_options[ADVICE_VARIANTS_MAX], struct error *error)
{
    static const char *const intervals[] = {"500us", "100us", "20us"};
    if (tries->list.count > TRIES_MAX)
        return error_usage(error, "more than %d --try settings. Split them over several runs.",
                           TRIES_MAX);
    tried->variants.count = 0;
    add(tried, variant_options, "plain", "post, compute, then wait", (struct variant_options){0});
    for (int i = 0; i < tries->list.count; i++)
        if (!add_try(tried, variant_options, tries->list.at[i], i + 1, error))
            return false;
    if (capabilities->persistent)
        add(tried, variant_options, "persistent", "use a persistent request",
            (struct variant_options){.flags = {"--persistent"}});
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        const char *mode = text_format(&tried->pool, "poll:%s", intervals[i]);
        add(tried, variant_options, mode,
            text_format(&tried->pool, "call MPI_Test after every %s of compute", intervals[i]),
            (struct variant_options){.flags = {"--progress", mode}});
    }
    add_threads(capabilities, tried, variant_options);
    return true;
}
