#include "report/run/notes.h"

#include "base/units.h"
#include "report/launcher_commands.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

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
        ("one-sided transfers have no persistent form, and need their buffers in the same place on "
         "both sides. Leave out --persistent and --cold"),
        "this MPI library has no partitioned transfers. Build with MPICH 4 or Open MPI 5",
        ("this MPI library cannot make a window for these ranks on this network. With Open MPI 4, "
         "try OMPI_MCA_osc=pt2pt"),
        ("this MPI library ends a partitioned send before its partitions are ready, if it is "
         "tested. Leave out --progress"),
        "Open MPI's non-blocking scans take no buffers on a GPU. Use --memory host",
        ("Open MPI's own non-blocking reductions take no buffers on a GPU. Use --memory host, or, "
         "if it has UCC, --mca coll_ucc_enable 1 --mca coll_ucc_priority 100"),
        "Open MPI's MPI_Rput and MPI_Rget take no buffers on a GPU. Use --memory host",
        "it needs a folder for its scratch file. Add --directory, with one that all nodes share",
        ("a file is accessed with one request at a time, from the host's memory. Leave out "
         "--persistent, --communicators and --memory"),
        ("Open MPI's ROMIO lacks the non-blocking collective file calls, and crashes in them. Set "
         "OMPI_MCA_io=ompio, or use MPICH"),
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
        {"device-memory", "the buffers would not fit in what is free on the device"},
        {"launch", "a launch on the device takes longer than that compute"},
        {"allocation", "the system refused the memory for the buffers, although they fit the "
                       "budget (check ulimit -v and vm.overcommit_memory)"},
        {"count", "the count is past the 32-bit limit of this MPI library (a wider --datatype "
                  "reaches further)"},
        {"file-size", "the scratch file would pass its limit (see --max-file-size)"},
        {"file-space", "the file system refused the room for the scratch file (check its free "
                       "space, your quota and ulimit -f)"},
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

/* The command that fills as many nodes like this host, with up to that many ranks on each, and at
 * least that many cores for each rank if the host has them. */
static const char *filling(struct pool *pool, const struct run *run, const struct host *host,
                           int64_t nodes, int64_t ranks, int64_t least_cores)
{
    int64_t cores = MAX(1, MIN(host->cores, INT32_MAX));
    ranks = MAX(1, MIN(ranks, cores / MAX(1, least_cores)));
    return launcher_commands_for_shape(pool, run, (struct job_shape){nodes, ranks, cores / ranks});
}

static const char *placement_text(struct pool *pool, const struct run *run, const struct note *note)
{
    const struct host *host = host_of(run, note);
    const int64_t *n = note->figures;
    int64_t nodes = run->hosts.count, ranks = 0;
    LIST_EACH (rank, run->ranks)
        ranks += rank->host == host->index;
    const char *filled = filling(pool, run, host, nodes, ranks, 1);
    if (IS(NOTE_SHARED_CORES))
        return text_format(pool,
                           "Ranks share cores on %s, so every verdict is contended. Start no more "
                           "ranks than there are cores, and give each its own:  %s",
                           host->name, filled);
    if (IS(NOTE_SHARED_DEVICES))
        return text_format(
            pool,
            "Ranks share a device on %s, so every verdict is contended. Start no more ranks on a "
            "node than it has devices; --show-placement shows each rank's.",
            host->name);
    if (IS("distant-device"))
        return text_format(pool,
                           "Rank %" PRId64 " on %s has device %" PRId64
                           ", which is not beside its cores, but beside CPU %" PRId64
                           ". That can slow launches and transfers. Make only the nearest device "
                           "visible to each rank, as gpus.md shows.",
                           n[0], host->name, n[1], n[2]);
    if (IS("split-kernels"))
        return text_format(
            pool,
            "Some rank has only one core, so the polls come between launches, and each costs one "
            "more launch. To poll while the device computes, give each rank two:  %s",
            filling(pool, run, host, nodes, ranks, 2));
    if (IS("fewer-threads"))
        return text_format(
            pool,
            "%" PRId64 " threads were asked for, but rank %" PRId64 " has cores for %" PRId64
            " and runs only that many. Ask for fewer, or give each rank more cores:  %s",
            n[1], n[0], n[2], filling(pool, run, host, nodes, ranks, n[1]));
    if (IS("idle-cores"))
        return text_format(pool,
                           "%" PRId64 " of the %" PRId64
                           " cores of %s are idle, which leaves MPI more room than a full node "
                           "would. To use them:  %s",
                           n[1], host->cores, host->name, filled);
    if (IS("mixed-cores"))
        return text_format(pool,
                           "Threads run on mixed kinds of core (see rank %" PRId64
                           " on %s), and the slowest kind sets the pace. Keep the job to one kind.",
                           n[0], host->name);
    if (IS("not-pinned"))
        return text_format(pool,
                           "hwloc describes another machine than %s, so no thread is pinned. Unset "
                           "HWLOC_XMLFILE and HWLOC_SYNTHETIC, or set HWLOC_THISSYSTEM=1.",
                           host->name);
    if (IS("uneven-nodes"))
        return text_format(pool,
                           "Ranks are spread unevenly, from %" PRId64 " to %" PRId64
                           " on a node, and the fullest node sets the pace. To even them out:  %s",
                           n[1], n[2], filled);
    if (IS("one-node"))
        return text_format(pool,
                           "All ranks are on one node, so this measures shared memory and not the "
                           "network. In a job of two nodes:  %s",
                           filling(pool, run, host, 2, (ranks + 1) / 2, 1));
    return IS("one-rank")
               ? text_format(
                     pool, "There is one rank, so nothing is communicated. Start at least two:  %s",
                     filling(pool, run, host, host->cores > 1 ? 1 : 2, 2, 1))
               : note->code;
}

/* The words are the settings, a semicolon, and the hosts. */
static const char *unlike_ranks_text(struct pool *pool, const struct note *note)
{
    int length = (int)strcspn(note->words, ";");
    return text_format(pool,
                       "The ranks' settings are not alike: %" PRId64
                       " rank%s on %s %s from rank 0 in %.*s. "
                       "That can hang a collective, or skew its times. Unless it is meant, set "
                       "them alike on all hosts.",
                       note->figures[0], text_plural(note->figures[0]),
                       note->words + length + (note->words[length] == ';'),
                       note->figures[0] == 1 ? "differs" : "differ", length, note->words);
}

/* The words say what does not match: nothing at all, the "model", a "cpu", a "device", or the
 * "load". */
static const char *no_impact_text(struct pool *pool, const struct run *run, const struct note *note)
{
    const struct host *host = host_of(run, note);
    const int64_t *n = note->figures;
    if (!*note->words)
        return "MPI impact is not measured, because there is no calibration. Run bench_raw_estim "
               "first, or name its file with -b.";
    bool on_device = text_equal(note->words, "device");
    const char *why =
        text_equal(note->words, "model")
            ? text_format(pool, "it was made on %s (%s), and %s has %s (%s)",
                          run_fact(run, "calibration", "cpu_model"),
                          run_fact(run, "calibration", "isa"), host->name, host->cpu_model,
                          host->isa)
        : !text_equal(note->words, "load")
            ? text_format(pool, "it has no rate for %s %" PRId64 ", which rank %" PRId64 " uses",
                          on_device ? "device" : "CPU", n[1], n[0])
            : text_format(pool,
                          "it has rates for 1 and for %" PRId64
                          " busy cores, which differ, and %s has %" PRId64 " busy",
                          n[1], host->name, n[2]);
    return text_format(pool,
                       "MPI impact is not measured, because the calibration %s does not apply: %s. "
                       "Run bench_raw_estim on the %s that this job uses.",
                       run_fact(run, "calibration", "file"), why, on_device ? "devices" : "cores");
}

const char *notes_text(struct pool *pool, const struct run *run, const struct note *note)
{
    int64_t first = note->figures[0];
    if (*note->text)
        return note->text;
    if (IS("no-impact"))
        return no_impact_text(pool, run, note);
    if (IS("unlike-ranks"))
        return unlike_ranks_text(pool, note);
    if (IS(NOTE_DEVICE_BUFFERS))
        return text_format(pool,
                           "The library %s. If the job crashes, the operation that was named last "
                           "does not take buffers on a device. Earlier ones are saved; leave that "
                           "one out of -C, or use --memory host.",
                           first ? "says that it is GPU-aware, but not in which calls"
                                 : "cannot be asked whether it is GPU-aware");
    if (IS("leftover"))
        return text_format(
            pool,
            "A run that was killed as it began has left %s%s. Remove it, unless another run is "
            "just starting there.",
            note->words,
            first > 1 ? text_format(pool, ", and %" PRId64 " more like it", first - 1) : "");
    if (IS("unused-hints"))
        return text_format(
            pool,
            "The library does not list these hints as in force, so they may have no effect: %s. "
            "Check their spelling, and that this I/O component and file system know them.",
            note->words);
    if (IS("paused"))
        return text_format(
            pool,
            "The job was suspended, once for about %s. What was being "
            "timed then was timed again, and the pause does not count toward a time limit.",
            units_duration((double)first).text);
    if (IS("left-out") && first >= OBJECTION_NO_PARTITIONS && first < OBJECTIONS)
        return text_format(pool, "Skipped %s: %s.", note->words,
                           notes_objection((enum objection)first));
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

/* Why a series has no visit, or NULL. */
static const struct gap *why_unmeasured(const struct run *run, int64_t series)
{
    static const struct gap ended = {.code = "", .reason = "the run ended before its first round"};
    LIST_EACH (visit, run->visits)
        if (run->cells.at[visit->cell].series == series)
            return NULL;
    LIST_EACH (gap, run->gaps)
        if (gap->series == series)
            return gap;
    /* A run that was told to stop owes only what it has begun. */
    return run->visits.count > 0 && !run_is_complete(run) ? NULL : &ended;
}

bool notes_check_answered(const struct run *run, struct error *error)
{
    const char *name = NULL;
    const struct gap *cause = NULL;
    int64_t count = 0;
    LIST_EACH (series, run->series) {
        const struct gap *why = why_unmeasured(run, series->index);
        if (why && count++ == 0) {
            name = series->collective;
            cause = why;
        }
    }
    return count == 0 ||
           error_set(error, "nothing was measured for %s%s: %s. %s", name,
                     count > 1 ? " and others" : "", notes_gap_reason(cause),
                     run_has_note(run, NOTE_SHARED_CORES)
                         ? "Ranks share cores, which slows every call; start fewer of them."
                     : text_equal(cause->code, "launch")
                         ? "Give longer --comp-times, or larger sizes."
                     : text_starts(cause->code, "file-")
                         ? "Give smaller sizes, or another --directory."
                         : "Ask for less, or allow more with --time-limit or --max-memory.");
}
