#include "comm/catalog.h"

#include "comm/collective.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

void catalog_print(FILE *out)
{
    for (const struct collective *collective = collectives; collective->name; collective++)
        fprintf(out, "%s\n", collective->name);
}

const char *catalog_library(struct pool *pool)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length;
    MPI_Get_library_version(text, &length);
    /* Open MPI goes on after a comma with its packaging; MPICH pads with tabs. */
    char *name = text_clean(text_format(pool, "%.*s", (int)strcspn(text, ",\n"), text)),
         *end = name;
    for (const char *at = name; *at; at++)
        if (*at != ' ' || (at[1] && at[1] != ' '))
            *end++ = *at;
    *end = '\0';
    return name;
}

bool catalog_has_persistent(void)
{
    return COLLECTIVE_HAS_PERSISTENT;
}

enum datatype collective_datatype(const struct collective *collective,
                                  const struct settings *settings)
{
    if (settings->datatype != DATATYPE_AUTO)
        return (enum datatype)settings->datatype;
    if (!(collective->traits & REDUCES))
        return DATATYPE_BYTE;
    return settings->reduction >= REDUCTION_BAND ? DATATYPE_INT : DATATYPE_FLOAT;
}

/* Why the collective cannot run with these settings, or NULL. */
static const char *objection(const struct collective *collective, const struct settings *settings)
{
    unsigned traits = collective->traits;
    enum datatype datatype = collective_datatype(collective, settings);
    bool bitwise = settings->reduction >= REDUCTION_BAND;
    if (settings->in_place && traits & (NO_DATA | ONE_BUFFER | NEIGHBOURS))
        return "MPI has no in-place form of it. Leave out --in-place";
    if (traits & REDUCES && settings->strided)
        return "MPI's reductions take no derived datatype. Leave out --strided";
    if (traits & REDUCES && datatype == DATATYPE_BYTE && !bitwise)
        return "MPI reduces bytes only with band, bor and bxor. Change --datatype or --op";
    if (traits & REDUCES && datatype >= DATATYPE_FLOAT && bitwise)
        return "MPI has no bitwise reduction of floating-point numbers. Change --datatype or --op";
    if (settings->persistent && traits & ROOTED && settings->root == ROOT_ROTATING)
        return "a persistent request is tied to its root. Leave out --persistent or --root rotate";
    if (settings->persistent && settings->cold && !(traits & NO_DATA))
        return "a persistent request is tied to its buffers. Leave out --persistent or --cold";
    if (settings->persistent && !COLLECTIVE_HAS_PERSISTENT && !(traits & POINT_TO_POINT))
        return "this MPI library has no persistent collectives. Leave out --persistent, or build "
               "with an MPI 4 library or Open MPI 4.1";
    return NULL;
}

static void add_series(struct run *run, const struct collective *collective,
                       const struct settings *settings)
{
    LIST_EACH (series, run->series)
        if (text_equal(series->collective, collective->name))
            return;
    struct pool *pool = &run->pool;
    unsigned traits = collective->traits;
    bool data = !(traits & NO_DATA);
    struct series series = {
        .index = run->series.count,
        .collective = collective->name,
        .kernel = settings->kernel,
        .progress = settings_progress_name(settings, pool),
        .persistent = settings->persistent,
        .datatype = data ? settings_word(SETTINGS_DATATYPES,
                                         collective_datatype(collective, settings), pool)
                         : "none",
        .reduction = traits & REDUCES
                         ? settings_word(SETTINGS_REDUCTIONS, settings->reduction, pool)
                         : "none",
        .root = !(traits & ROOTED)                ? "none"
                : settings->root == ROOT_ROTATING ? "rotate"
                                                  : text_format(pool, "%" PRId64, settings->root),
        .in_place = settings->in_place,
        .layout = data && settings->strided ? "strided" : "contiguous",
        .cache = data && settings->cold ? "cold" : "warm",
        .communicators = settings->communicators,
        .loop = settings->loop,
        .counts = traits & VECTOR && settings->uneven ? "uneven" : "even",
    };
    series.symmetric = !(traits & (ROOTED | PREFIX)) && text_equal(series.counts, "even");
    *LIST_ADD(run->series) = series;
}

const struct collective *collective_find(const char *name)
{
    for (const struct collective *collective = collectives; collective->name; collective++)
        if (text_equal(collective->name, name))
            return collective;
    return NULL;
}

static bool refuse_unknown(const char *name, struct error *error)
{
    const struct collective *nearest = collectives;
    for (const struct collective *collective = collectives; collective->name; collective++)
        if (text_distance(name, collective->name) < text_distance(name, nearest->name))
            nearest = collective;
    if (text_distance(name, nearest->name) <= 2)
        return error_usage(error,
                           "unknown collective '%.60s'. Did you mean %s? --list prints the names.",
                           name, nearest->name);
    return error_usage(error, "unknown collective '%.60s'. --list prints the names.", name);
}

static bool select_all(const struct settings *settings, struct run *run, struct error *error)
{
    const char *left_out = "", *reason = NULL;
    for (const struct collective *collective = collectives; collective->name; collective++) {
        const char *against = objection(collective, settings);
        if (!against) {
            add_series(run, collective, settings);
            continue;
        }
        left_out = text_join(&run->pool, left_out, ", ", collective->name);
        reason = reason ? reason : text_format(&run->pool, "%s: %s", collective->name, against);
    }
    if (settings->persistent && !COLLECTIVE_HAS_PERSISTENT)
        return error_usage(error, "%s.", reason);
    if (reason)
        run_add_note(run, NONE, "left-out",
                     text_format(&run->pool, "These options rule out %s (%s).", left_out, reason));
    return true;
}

static bool select_one(char *name, const struct settings *settings, struct run *run,
                       struct error *error)
{
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    name += strspn(name, " ");
    name += text_starts(name, "mpi_") ? strlen("mpi_") : 0;
    if (text_equal(name, "all"))
        return select_all(settings, run, error);
    const struct collective *collective = collective_find(name);
    if (!collective)
        return refuse_unknown(name, error);
    const char *against = objection(collective, settings);
    if (against)
        return error_usage(error, "%s: %s.", name, against);
    add_series(run, collective, settings);
    return true;
}

bool catalog_select(const struct settings *settings, struct run *run, struct error *error)
{
    if (!settings->collectives)
        return error_usage(
            error,
            "no collective was named. Give one, as in -C iallreduce; --list prints the names.");
    for (char *rest = text_format(&run->pool, "%s", settings->collectives); rest;)
        if (!select_one(strsep(&rest, ","), settings, run, error))
            return false;
    bool uneven = false;
    LIST_EACH (series, run->series)
        uneven |= text_equal(series->counts, "uneven");
    return uneven || !settings->uneven ||
           error_usage(error, "--uneven needs a collective with a count for each rank, such as "
                              "ialltoallv. Name one, or leave it out.");
}
