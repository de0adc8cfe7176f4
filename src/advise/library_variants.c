#include "advise/library_variants.h"

#include "base/units.h"
#include "node/environment.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An eager limit counts the message's header too. */
#define HEADER_BYTES 128

/* A library keeps buffers of the eager size for each peer, so a higher limit is no advice to give.
 */
#define EAGER_MAX_BYTES (8 * MIB)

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

void library_variants_add_thread(struct variants *variants, const char *spare_cpus, int64_t threads)
{
    size_t i = 0;
    while (!strstr(variants->library, progress_threads[i].library))
        if (++i == COUNT_OF(progress_threads))
            return;
    struct pool *pool = &variants->tried.pool;
    struct variant_options options = {
        .variables = {progress_threads[i].variables[0], progress_threads[i].variables[1]}};
    variants_add(variants, "library-thread", "turn on the library's progress thread", false,
                 options);
    if (!spare_cpus)
        return;
    options.flags[0] = "--spare-core";
    if (progress_threads[i].pinning) {
        options.variables[1] = text_format(pool, "%s=%s", progress_threads[i].pinning, spare_cpus);
        options.flags[1] = text_format(pool, "--threads=%" PRId64, threads - 1);
    }
    variants_add(variants, "library-thread+spare",
                 "turn on the library's progress thread, and leave it a core in each rank", false,
                 options);
}

static int64_t number_of(const struct run *run, const char *setting)
{
    return strtoll(run_fact(run, "library", setting), NULL, 10);
}

/* The power of two above the largest size that is past the limit in force and within `most`; or 0.
 */
static int64_t limit_above(const struct run *pilot, int64_t in_force, int64_t most)
{
    int64_t limit = 0;
    LIST_EACH (cell, pilot->cells) {
        int64_t needed = cell->bytes + HEADER_BYTES;
        while (needed > in_force && needed <= most && limit < needed)
            limit = limit ? 2 * limit : 1;
    }
    return limit;
}

struct limits {
    struct variant_options options;
    int count;
    struct pool *pool;
};

static void raise_limit(struct limits *limits, const char *prefix, const char *name, int64_t bytes)
{
    if (bytes && limits->count < VARIANT_VARIABLES_MAX)
        limits->options.variables[limits->count++] =
            text_format(limits->pool, "%s%s=%" PRId64, prefix, name, bytes);
}

/* Open MPI selects components by a list of those to use, or after ^, of those to leave out. */
static bool is_selected(const struct run *pilot, const char *framework, const char *component)
{
    const char *list = run_fact(pilot, "library", framework);
    return text_equal(list, "(empty)") || (strstr(list, component) != NULL) != (*list == '^');
}

/* Between hosts it is the network's limit that counts. That of shared memory cannot pass its
 * fragments. */
static void raise_byte_transfer_layers(struct limits *limits, const struct run *pilot)
{
    LIST_EACH (fact, pilot->facts) {
        char layer[32];
        int end = 0;
        if (!text_equal(fact->group, "library") ||
            sscanf(fact->key, "btl_%31[a-z]_eager_limit%n", layer, &end) != 1 || !end ||
            text_equal(layer, "self") || !is_selected(pilot, "btl", layer))
            continue;
        bool shared = text_equal(layer, "vader") || text_equal(layer, "sm");
        int64_t most =
            shared ? number_of(pilot, text_format(limits->pool, "btl_%s_max_send_size", layer))
                   : EAGER_MAX_BYTES;
        if (shared == (pilot->hosts.count == 1))
            raise_limit(limits, "OMPI_MCA_", fact->key,
                        limit_above(pilot, number_of(pilot, fact->key), most));
    }
}

void library_variants_add_eager_limit(struct variants *variants, const struct run *pilot)
{
    struct limits limits = {.pool = &variants->tried.pool};
    bool open_mpi = text_starts(variants->library, "Open MPI");
    int64_t any = limit_above(pilot, 0, EAGER_MAX_BYTES);
    if (*run_fact(pilot, "job", "ucx") && (!open_mpi || is_selected(pilot, "pml", "ucx")))
        raise_limit(&limits, "", "UCX_RNDV_THRESH", any);
    if (open_mpi && is_selected(pilot, "pml", "ob1"))
        raise_byte_transfer_layers(&limits, pilot);
    if (!limits.count && *run_fact(pilot, "job", "libfabric") && pilot->hosts.count > 1)
        raise_limit(&limits, "", "FI_OFI_RXM_SAR_LIMIT", any);
    static const char *const of_ch3[] = {"MPIR_CVAR_CH3_EAGER_MAX_MSG_SIZE",
                                         "MPIR_CVAR_NEMESIS_SHM_EAGER_MAX_SZ"};
    const char *setting = of_ch3[pilot->hosts.count == 1];
    if (!limits.count && !*run_fact(pilot, "job", "libfabric") &&
        *run_fact(pilot, "library", setting))
        raise_limit(&limits, "", setting,
                    limit_above(pilot, number_of(pilot, setting), EAGER_MAX_BYTES));
    if (limits.count)
        variants_add(variants, "eager-limit",
                     "raise the eager limit, so that a message leaves at its post", true,
                     limits.options);
}

void library_variants_add_algorithms(struct variants *variants, const struct run *pilot)
{
    static const char *const left_to_the_library[] = {"", "ignore", "*auto", NULL};
    struct pool *pool = &variants->tried.pool;
    int number = 0;
    LIST_EACH (fact, pilot->facts)
        for (char *rest = text_equal(fact->group, "choices") ? text_format(pool, "%s", fact->value)
                                                             : NULL;
             rest;) {
            const char *value = strsep(&rest, ","),
                       *variable = text_format(pool, "%s%s=%s",
                                               text_starts(fact->key, "coll_") ? "OMPI_MCA_" : "",
                                               fact->key, value);
            if (!text_matches(value, left_to_the_library) &&
                !text_equal(value, run_fact(pilot, "library", fact->key)))
                variants_add(variants, text_format(pool, "algorithm%d", ++number),
                             "post, compute and wait, with this algorithm", false,
                             (struct variant_options){.variables = {variable}});
        }
}

void library_variants_check(struct variants *variants, int64_t variant, const struct run *launch)
{
    struct advice_file *tried = &variants->tried;
    for (const char *const *variable = variants->options.at[variant].variables; *variable;
         variable++) {
        const char *name =
            text_format(&tried->pool, "%.*s", (int)strcspn(*variable, "="), *variable);
        bool said = false;
        LIST_EACH (remark, tried->remarks)
            said |= text_equal(remark->value, name);
        const char *key = *run_fact(launch, "unknown", name) ? "unknown-variable"
                          : !environment_is_setting(name)    ? "foreign-variable"
                                                             : NULL;
        if (key && !said)
            *LIST_ADD(tried->remarks) = (struct remark){key, name};
    }
}
