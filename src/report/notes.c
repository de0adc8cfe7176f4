#include "report/notes.h"

#include "base/launcher.h"

#include <inttypes.h>
#include <string.h>

const char *notes_objection(enum objection objection)
{
    static const char *const texts[OBJECTIONS] = {
        "",
        "MPI has no in-place form of it. Leave out --in-place",
        "MPI's reductions take no derived datatype. Leave out --strided",
        "MPI reduces bytes only with band, bor and bxor. Change --datatype or --op",
        "MPI has no bitwise reduction of floating-point numbers. Change --datatype or --op",
        "a persistent request is tied to its root. Leave out --persistent or --root rotate",
        "a persistent request is tied to its buffers. Leave out --persistent or --cold",
        ("this MPI library has no persistent collectives. Leave out --persistent, or build with an "
         "MPI 4 library or Open MPI 4.1"),
    };
    return texts[objection];
}

const char *notes_gap_reason(const struct gap *gap)
{
    static const char *const reasons[][2] = {
        {"latency", "the smallest message takes longer"},
        {"flat", "the time does not grow with the size"},
        {"jump", "no size takes that long: the time jumps past it, or is too unsteady"},
        {"memory", "the buffers would not fit the memory budget (see --max-memory)"},
        {"count", "the count is past the 32-bit limit of this MPI library (a wider --datatype "
                  "reaches further)"},
        {"time-limit", "it would not fit in the time limit"},
    };
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (text_equal(gap->code, reasons[i][0]))
            return reasons[i][1];
    return gap->reason;
}

/* The host of the rank that a note's first figure names. */
static const struct host *host_of(const struct run *run, const struct note *note)
{
    return &run->hosts
                .at[run->ranks.at[note->figures[0] < run->ranks.count ? note->figures[0] : 0].host];
}

#define IS(name) text_equal(note->code, name)

/* The words name the launcher. */
static const char *placement_text(struct pool *pool, const struct run *run, const struct note *note)
{
    const struct launcher *launcher = launcher_named(note->words);
    const char *host = host_of(run, note)->name, *cores = launcher->cores_per_rank;
    const int64_t *n = note->figures;
    if (IS(NOTE_SHARED_CORES))
        return text_format(pool,
                           "Ranks share cores on %s, so every verdict is contended. Start no more "
                           "ranks than there are cores, and give each its own: %s.",
                           host, cores);
    if (IS("fewer-threads"))
        return text_format(pool,
                           "%" PRId64 " threads were asked for, but rank %" PRId64
                           " has cores for %" PRId64
                           " and runs only that many. Give each rank more cores: %s.",
                           n[1], n[0], n[2], cores);
    if (IS("idle-cores"))
        return text_format(pool,
                           "%" PRId64 " of the %" PRId64
                           " cores of %s are idle, which leaves MPI more room than a full node "
                           "would. To use them: %s.",
                           n[1], n[2], host, cores);
    if (IS("mixed-cores"))
        return text_format(pool,
                           "Threads run on mixed kinds of core (see rank %" PRId64
                           " on %s), and the slowest kind sets the pace. Keep to one kind, with a "
                           "cpuset or with %s.",
                           n[0], host, cores);
    if (IS("not-pinned"))
        return text_format(pool,
                           "hwloc describes another machine than %s, so no thread is pinned. Unset "
                           "HWLOC_XMLFILE and HWLOC_SYNTHETIC, or set HWLOC_THISSYSTEM=1.",
                           host);
    if (IS("uneven-nodes"))
        return text_format(pool,
                           "Ranks are spread unevenly, from %" PRId64 " to %" PRId64
                           " on a node, and the fullest node sets the pace. To even them out: %s.",
                           n[0], n[1], launcher->ranks_per_node);
    if (IS("one-node"))
        return text_format(pool,
                           "All ranks are on one node, so this measures shared memory and not the "
                           "network. Ask for several nodes, and spread the ranks with %s.",
                           launcher->ranks_per_node);
    return IS("one-rank")
               ? "There is one rank, so nothing is communicated. Start at least two: mpiexec -n 2."
               : note->code;
}

/* The words say what does not match: nothing at all, the "model", a "cpu", or the "load". */
static const char *no_impact_text(struct pool *pool, const struct run *run, const struct note *note)
{
    const struct host *host = host_of(run, note);
    const int64_t *n = note->figures;
    if (!*note->words)
        return "MPI impact is not measured, because there is no calibration. Run bench_raw_estim "
               "first, or name its file with -b.";
    const char *why =
        text_equal(note->words, "model")
            ? text_format(pool, "it was made on %s (%s), and %s has %s (%s)",
                          run_fact(run, "calibration", "cpu_model"),
                          run_fact(run, "calibration", "isa"), host->name, host->cpu_model,
                          host->isa)
        : text_equal(note->words, "cpu")
            ? text_format(pool, "it has no rate for CPU %" PRId64 ", which rank %" PRId64 " uses",
                          n[1], n[0])
            : text_format(pool,
                          "it has rates for 1 and for %" PRId64
                          " busy cores, which differ, and %s has %" PRId64 " busy",
                          n[1], host->name, n[2]);
    return text_format(pool,
                       "MPI impact is not measured, because the calibration %s does not apply: %s. "
                       "Run bench_raw_estim on the cores that this job uses.",
                       run_fact(run, "calibration", "file"), why);
}

const char *notes_text(struct pool *pool, const struct run *run, const struct note *note)
{
    int64_t first = note->figures[0];
    if (*note->text)
        return note->text;
    if (IS("no-impact"))
        return no_impact_text(pool, run, note);
    if (IS("left-out"))
        return text_format(
            pool, "These options rule out %s (%.*s: %s).", note->words,
            (int)strcspn(note->words, ","), note->words,
            notes_objection(first < OBJECTIONS ? (enum objection)first : OBJECTION_NONE));
    if (IS("coarser"))
        return text_format(pool,
                           "The time limit made the grid coarser: %" PRId64 " cell%s left out.",
                           first, first == 1 ? " was" : "s were");
    if (IS("wider"))
        return text_format(
            pool,
            "The time limit left the intervals wider than the +-%s sought, in %" PRId64
            " diagonal cell%s.",
            run_fact(run, "setting", "precision"), first, text_plural(first));
    return placement_text(pool, run, note);
}
