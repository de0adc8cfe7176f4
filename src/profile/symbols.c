#include "profile/symbols.h"

#include "base/options.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct lookup {
    const struct location *location;
    struct source *source;
};

static int by_module(const void *left, const void *right)
{
    return strcmp(((const struct lookup *)left)->location->module,
                  ((const struct lookup *)right)->location->module);
}

/* The command's output, or NULL. It gets no environment, and so neither this library nor a server
 * for debug information. */
static FILE *start(const char *const *argv, pid_t *child)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int failure =
        posix_spawnp(child, argv[0], &files, NULL, (char *const *)argv, (char *const[]){NULL});
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    FILE *output = failure ? NULL : fdopen(ends[0], "r");
    if (!output)
        close(ends[0]);
    return output;
}

static char *read_line(FILE *file, struct pool *pool)
{
    char *line = NULL;
    bool read = getline(&line, &(size_t){0}, file) > 0;
    char *text =
        read ? text_clean(text_format(pool, "%.*s", (int)strcspn(line, "\n"), line)) : NULL;
    free(line);
    return text;
}

/* addr2line answers with a function, and then FILE:LINE. In a library without symbols it would name
 * the nearest exported function, however far that is. */
static void take_answer(FILE *answers, const struct lookup *lookup, struct pool *pool)
{
    char *function = read_line(answers, pool), *file = read_line(answers, pool),
         *colon = file ? strrchr(file, ':') : NULL;
    if (!function || !colon)
        return;
    *colon = '\0';
    int64_t line = strtoll(colon + 1, NULL, 10);
    if (line > 0) {
        lookup->source->file = text_format(pool, "%.1000s", file);
        lookup->source->line = line;
    }
    if (!text_equal(function, "??") &&
        (line > 0 || lookup->location->in_program || *lookup->location->symbol))
        lookup->source->function = text_format(pool, "%.1000s", function);
}

static void ask_about_module(const struct lookup *first, const struct lookup *end,
                             struct pool *pool)
{
    struct words command = {0};
    const char *const words[] = {"addr2line", "-f", "-C", "-e", first->location->module};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        *LIST_ADD(command.list) = words[i];
    for (const struct lookup *lookup = first; lookup < end; lookup++)
        *LIST_ADD(command.list) = text_format(pool, "%" PRIx64, lookup->location->offset);
    LIST_ADD(command.list);
    pid_t child;
    FILE *answers = start(command.list.at, &child);
    free(command.list.at);
    if (!answers)
        return;
    for (const struct lookup *lookup = first; lookup < end; lookup++)
        take_answer(answers, lookup, pool);
    fclose(answers);
    waitpid(child, NULL, 0);
}

static struct source unresolved(const struct location *location, struct pool *pool)
{
    return (struct source){text_clean(text_format(pool, "%s", location->module)), location->offset,
                           text_clean(text_format(pool, "%s", location->symbol)), "", NONE};
}

void symbols_add_sites(const struct site_table *table, struct profile *profile)
{
    static const char *const kinds[] = {SITE_BLOCKING, SITE_NONBLOCKING, SITE_PERSISTENT,
                                        SITE_COMPLETION};
    struct pool *pool = &profile->pool;
    int64_t first = table->at->sums.calls == 0, count = 0;
    for (const struct site_record *site = table->at + first; site < table->at + table->count;
         site++)
        *LIST_ADD(profile->sites) =
            (struct site){site->call, kinds[site->kind], unresolved(&site->place, pool),
                          unresolved(&site->caller, pool), site->sums};
    struct lookup *lookups = NEW(struct lookup, 2 * profile->sites.count);
    for (int64_t i = 0; i < profile->sites.count; i++) {
        lookups[count++] =
            (struct lookup){&table->at[first + i].place, &profile->sites.at[i].place};
        lookups[count++] =
            (struct lookup){&table->at[first + i].caller, &profile->sites.at[i].caller};
    }
    qsort(lookups, (size_t)count, sizeof *lookups, by_module);
    for (const struct lookup *from = lookups, *end = from; from < lookups + count; from = end) {
        while (end < lookups + count && by_module(from, end) == 0)
            end++;
        if (*from->location->module)
            ask_about_module(from, end, pool);
    }
    free(lookups);
}
