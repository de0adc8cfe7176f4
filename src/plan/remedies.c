#include "plan/remedies.h"

#include <ctype.h>
#include <string.h>

#define TRIES_MAX 32

/* Intel MPI and MVAPICH come first: they are built on MPICH, and may say so. Open MPI has no
 * general progress thread. */
static const char *const progress_variables[][2] = {
    {"Intel", "I_MPI_ASYNC_PROGRESS=1"},
    {"MVAPICH", "MVP_ASYNC_PROGRESS=1"},
    {"MPICH", "MPIR_CVAR_ASYNC_PROGRESS=1"},
};

static void add(struct trial *trial, struct recipe *recipes, const char *name, const char *action,
                struct recipe recipe)
{
    int64_t index = trial->remedies.count;
    recipes[index] = recipe;
    *LIST_ADD(trial->remedies) =
        (struct remedy){.index = index,
                        .name = name,
                        .action = action,
                        .flags = text_shell_line(&trial->pool, recipe.flags),
                        .variables = text_clean(text_format(
                            &trial->pool, "%s", text_shell_line(&trial->pool, recipe.variables)))};
}

static bool is_assignment(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length > 0 && text[length] == '=' && !isdigit((unsigned char)*text);
}

/* A space starts a new variable only before NAME=, so a value may hold spaces too. */
static bool add_try(struct trial *trial, struct recipe *recipes, const char *text, int number,
                    struct error *error)
{
    struct recipe recipe = {0};
    size_t count = 0;
    char *copy = text_format(&trial->pool, "%s", text);
    if (!is_assignment(copy) || strlen(copy) > 4000)
        return error_usage(error,
                           "--try: '%.60s' is not a setting of up to 4000 bytes. Give NAME=VALUE, "
                           "as in --try OMPI_MCA_btl_tcp_eager_limit=1048576.",
                           text);
    recipe.variables[count++] = copy;
    for (char *space = copy; (space = strchr(space + 1, ' '));) {
        if (!is_assignment(space + 1))
            continue;
        if (count + 1 == COUNT_OF(recipe.variables))
            return error_usage(error,
                               "--try: more than %zu variables at once. Export the common ones "
                               "before the launcher.",
                               count);
        *space = '\0';
        recipe.variables[count++] = space + 1;
    }
    add(trial, recipes, text_format(&trial->pool, "try%d", number),
        "post, compute and wait, with these variables set", recipe);
    trial->remedies.at[trial->remedies.count - 1].blocking = true;
    return true;
}

static void add_threads(const struct circumstances *circumstances, struct trial *trial,
                        struct recipe *recipes)
{
    const char *variable = NULL;
    for (size_t i = 0; i < COUNT_OF(progress_variables) && !variable; i++)
        variable = strstr(circumstances->library, progress_variables[i][0])
                       ? progress_variables[i][1]
                       : NULL;
    if (variable)
        add(trial, recipes, "library-thread", "turn on the library's progress thread",
            (struct recipe){.variables = {variable}});
    if (variable && circumstances->spare)
        add(trial, recipes, "library-thread+spare",
            "turn on the library's progress thread, and leave it a core in each rank",
            (struct recipe){{"--spare-core"}, {variable}});
    add(trial, recipes, "thread", "call MPI_Test from a thread of your own",
        (struct recipe){.flags = {"--progress", "thread"}});
    if (circumstances->spare)
        add(trial, recipes, "thread+spare",
            "call MPI_Test from a thread of your own, on a core left for it",
            (struct recipe){.flags = {"--progress", "thread", "--spare-core"}});
}

bool remedies_list(const struct circumstances *circumstances, const struct words *tries,
                   struct trial *trial, struct recipe recipes[TRIAL_REMEDIES_MAX],
                   struct error *error)
{
    static const char *const intervals[] = {"500us", "100us", "20us"};
    if (tries->list.count > TRIES_MAX)
        return error_usage(error, "more than %d --try settings. Split them over several runs.",
                           TRIES_MAX);
    trial->remedies.count = 0;
    add(trial, recipes, "plain", "post, compute, then wait", (struct recipe){0});
    for (int i = 0; i < tries->list.count; i++)
        if (!add_try(trial, recipes, tries->list.at[i], i + 1, error))
            return false;
    if (circumstances->persistent)
        add(trial, recipes, "persistent", "use a persistent request",
            (struct recipe){.flags = {"--persistent"}});
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        const char *mode = text_format(&trial->pool, "poll:%s", intervals[i]);
        add(trial, recipes, mode,
            text_format(&trial->pool, "call MPI_Test after every %s of compute", intervals[i]),
            (struct recipe){.flags = {"--progress", mode}});
    }
    add_threads(circumstances, trial, recipes);
    return true;
}
