#include "advise/variants.h"

#include "advise/library_variants.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TRIES_MAX 64

/* The kinds of variant that --only takes, in the singular or the plural. */
#define KINDS "blocking, plain, eager-limit, algorithm, persistent, poll, library-thread and thread"

/* Whether an item of --only takes in the variant of that name: "poll" and "poll:20us" both do. */
static bool takes_in(const char *item, const char *name)
{
    size_t length =
        strlen(item) - (strlen(item) > 1 && strchr(item, 0)[-1] == 's' && !strchr(item, ':'));
    return strncmp(item, name, length) == 0 && length > 0 &&
           (!name[length] || strchr(":+-123456789", name[length]));
}

static bool is_wanted(const struct variants *variants, const char *name)
{
    bool wanted =
        !variants->only.list.count || text_equal(name, "plain") || text_starts(name, "try");
    struct pool pool = {0};
    LIST_EACH (list, variants->only.list)
        for (char *rest = text_format(&pool, "%s", *list); rest;)
            wanted |= takes_in(strsep(&rest, ","), name);
    text_release(&pool);
    return wanted;
}

static bool check_only(struct variants *variants, struct error *error)
{
    static const char *const names[] = {"blocking",
                                        "plain",
                                        "try",
                                        "sweep",
                                        "eager-limit",
                                        "algorithm",
                                        "persistent",
                                        "poll:500us",
                                        "poll:100us",
                                        "poll:20us",
                                        "library-thread+spare",
                                        "thread+spare"};
    LIST_EACH (list, variants->only.list)
        for (char *rest = text_format(&variants->tried.pool, "%s", *list); rest;) {
            const char *item = strsep(&rest, ",");
            bool known = false;
            for (size_t i = 0; i < COUNT_OF(names); i++)
                known |= takes_in(item, names[i]);
            if (!known)
                return error_usage(error, "--only: '%.60s' is no variant. Give some of " KINDS ".",
                                   item);
        }
    return true;
}

void variants_add(struct variants *variants, const char *name, const char *action, bool blocking,
                  struct variant_options options)
{
    struct advice_file *tried = &variants->tried;
    if (!is_wanted(variants, name))
        return;
    struct variant variant = {
        .index = tried->variants.count,
        .name = name,
        .action = action,
        .flags = text_shell_line(&tried->pool, options.flags),
        .variables = text_clean(
            text_format(&tried->pool, "%s", text_shell_line(&tried->pool, options.variables))),
        .blocking = blocking};
    *LIST_ADD(tried->variants) = variant;
    *LIST_ADD(variants->options) = options;
}

static bool is_assignment(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length > 0 && text[length] == '=' && !isdigit((unsigned char)*text);
}

/* The user's own variants come right after the plain one. */
static bool add_own(struct variants *variants, struct variant_options options, struct error *error)
{
    int64_t number = variants->tried.variants.count;
    variants_add(variants, text_format(&variants->tried.pool, "try%" PRId64, number),
                 "post, compute and wait, with these variables set", true, options);
    return number <= TRIES_MAX ||
           error_usage(error, "more than %d settings to try. Split them over several runs.",
                       TRIES_MAX);
}

static bool refuse_setting(const char *option, const char *text, const char *example,
                           struct error *error)
{
    return error_usage(error,
                       "%s: '%.60s' is not a setting of up to 4000 bytes. Give it as in %s "
                       "OMPI_MCA_btl_tcp_eager_limit=%s.",
                       option, text, option, example);
}

/* A space starts a new variable only before NAME=, so a value may hold spaces too. */
static bool add_try(struct variants *variants, const char *text, struct error *error)
{
    char *copy = text_format(&variants->tried.pool, "%s", text);
    if (!is_assignment(copy) || strlen(copy) > 4000)
        return refuse_setting("--try", text, "1048576", error);
    struct variant_options options = {.variables = {copy}};
    int count = 1;
    for (char *space = copy; (space = strchr(space + 1, ' '));) {
        if (!is_assignment(space + 1))
            continue;
        if (count == VARIANT_VARIABLES_MAX)
            return error_usage(error,
                               "--try: more than %d variables at once. Export the common ones "
                               "before the launcher.",
                               count);
        *space = '\0';
        options.variables[count++] = space + 1;
    }
    return add_own(variants, options, error);
}

static bool add_sweep(struct variants *variants, const char *text, struct error *error)
{
    struct pool *pool = &variants->tried.pool;
    char *values = text_format(pool, "%s", text);
    if (!is_assignment(values) || strlen(values) > 4000)
        return refuse_setting("--sweep", text, "65536,1048576", error);
    for (const char *name = strsep(&values, "="); values;) {
        const char *value = strsep(&values, ",");
        if (!*value)
            return refuse_setting("--sweep", text, "65536,1048576", error);
        if (!add_own(
                variants,
                (struct variant_options){.variables = {text_format(pool, "%s=%s", name, value)}},
                error))
            return false;
    }
    return true;
}

/* The CPUs that the first node's ranks give up with --spare-core, which is the last of each team.
 * NULL when some rank has only one. */
static const char *spare_cpus(struct pool *pool, const struct run *pilot)
{
    const char *cpus = "";
    LIST_EACH (rank, pilot->ranks) {
        if (rank->threads == 1)
            return NULL;
        if (rank->host == 0)
            cpus = text_join(pool, cpus, ",", strrchr(rank->cpus, ',') + 1);
    }
    return cpus;
}

/* Not MPI_Test, which frees the request: a later MPI_Waitany would never report it. */
static void add_changes_of_code(struct variants *variants, const struct run *pilot)
{
    static const char *const intervals[] = {"500us", "100us", "20us"};
    struct pool *pool = &variants->tried.pool;
    if (variants->persistent)
        variants_add(variants, "persistent", "use a persistent request", false,
                     (struct variant_options){.flags = {"--persistent"}});
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        const char *mode = text_format(pool, "poll:%s", intervals[i]);
        variants_add(variants, mode,
                     text_format(pool, "call MPI_Request_get_status after every %s of compute",
                                 intervals[i]),
                     false, (struct variant_options){.flags = {"--progress", mode}});
    }
    const char *cpus = pilot ? spare_cpus(pool, pilot) : "CPUS";
    library_variants_add_thread(variants, cpus, pilot ? pilot->ranks.at->threads : 2);
    variants_add(variants, "thread", "call MPI_Request_get_status from a thread of your own", false,
                 (struct variant_options){.flags = {"--progress", "thread"}});
    if (cpus)
        variants_add(variants, "thread+spare",
                     "call MPI_Request_get_status from a thread of your own, on a core left for it",
                     false,
                     (struct variant_options){.flags = {"--progress", "thread", "--spare-core"}});
}

bool variants_list(struct variants *variants, const struct run *pilot, struct error *error)
{
    variants->tried.variants.count = variants->options.count = 0;
    variants_add(variants, "plain", "post, compute, then wait", false, (struct variant_options){0});
    bool listed = check_only(variants, error);
    LIST_EACH (text, variants->tries.list)
        listed = listed && add_try(variants, *text, error);
    LIST_EACH (text, variants->sweeps.list)
        listed = listed && add_sweep(variants, *text, error);
    if (pilot) {
        library_variants_add_eager_limit(variants, pilot);
        library_variants_add_algorithms(variants, pilot);
    }
    add_changes_of_code(variants, pilot);
    return listed;
}

void variants_release(struct variants *variants)
{
    advice_file_release(&variants->tried);
    free(variants->options.at);
    free(variants->tries.list.at);
    free(variants->sweeps.list.at);
    free(variants->only.list.at);
}
