/* The records of the raw file, and what makes each one valid. */
#include "data/rank_sums.h"

#include <string.h>

static const struct field fact_fields[] = {
    FIELD(fact, TEXT, group),
    FIELD(fact, TEXT, key),
    FIELD(fact, TEXT, value),
    {0},
};

static const struct field host_fields[] = {
    FIELD(host, COUNT, index),          FIELD(host, TEXT, name),
    FIELD(host, TEXT, cpu_model),       FIELD(host, TEXT, isa),
    FIELD_SINCE(3, host, COUNT, cores), {0},
};

static const struct field rank_fields[] = {
    FIELD(rank, COUNT, index),
    FIELD(rank, COUNT, host),
    FIELD(rank, COUNT, threads),
    FIELD(rank, TEXT, cpus),
    FIELD(rank, OPTIONAL, spare_cpu),
    FIELD(rank, TEXT, core_kind),
    FIELD(rank, REAL, calibrated_unit_ns),
    FIELD_SINCE(4, rank, OPTIONAL, device),
    FIELD_SINCE(4, rank, TEXT, visible_devices),
    FIELD_SINCE(4, rank, COUNT, launch_ns),
    {0},
};

#define X(type, name, column_type, column, version, ...) \
    FIELD_SINCE(version, series, column_type, column),
static const struct field series_fields[] = {
    FIELD(series, COUNT, index),
    FIELD(series, TEXT, collective),
    PARAMETERS_FIRST(X) PARAMETERS_SECOND(X) FIELD(series, COUNT, symmetric),
    PARAMETERS_THIRD(X) PARAMETERS_LAST(X){0},
};
#undef X

static const struct field note_fields[] = {
    FIELD(note, OPTIONAL, series),
    FIELD(note, TEXT, code),
    FIELD(note, TEXT, text),
    FIELD_SINCE(3, note, TEXT, words),
    {"figure1", FIELD_COUNT, offsetof(struct note, figures[0]), 3},
    {"figure2", FIELD_COUNT, offsetof(struct note, figures[1]), 3},
    {"figure3", FIELD_COUNT, offsetof(struct note, figures[2]), 3},
    {0},
};

static const struct field cell_fields[] = {
    FIELD(cell, COUNT, index),
    FIELD(cell, COUNT, series),
    FIELD(cell, COUNT, bytes),
    FIELD(cell, OPTIONAL, comm_target_ns),
    FIELD(cell, COUNT, comp_target_ns),
    FIELD(cell, COUNT, matched),
    FIELD(cell, COUNT, probe),
    FIELD(cell, COUNT, work),
    FIELD(cell, OPTIONAL, calibrated_ns),
    FIELD(cell, OPTIONAL, setup_ns),
    FIELD(cell, COUNT, moved_bytes),
    {0},
};

static const struct field gap_fields[] = {
    FIELD(gap, COUNT, series),
    FIELD(gap, OPTIONAL, bytes),
    FIELD(gap, OPTIONAL, comm_target_ns),
    FIELD(gap, OPTIONAL, comp_target_ns),
    FIELD(gap, TEXT, code),
    FIELD(gap, TEXT, reason),
    {0},
};

static const struct field visit_fields[] = {
    FIELD(visit, COUNT, cell),
    FIELD(visit, COUNT, round),
    FIELD(visit, COUNT, time_ns),
    FIELD(visit, ORDER, order),
    FIELD_AS("comm_ns", visit, COUNT, sample_ns[SAMPLE_COMM]),
    FIELD_AS("comp_ns", visit, COUNT, sample_ns[SAMPLE_COMP]),
    FIELD_AS("overlapped_ns", visit, COUNT, sample_ns[SAMPLE_OVERLAPPED]),
    FIELD_AS("blocking_ns", visit, COUNT, sample_ns[SAMPLE_BLOCKING]),
    FIELD(visit, COUNT, call_ns),
    FIELD(visit, COUNT, compute_ns),
    FIELD(visit, COUNT, poll_ns),
    FIELD(visit, COUNT, wait_ns),
    FIELD(visit, COUNT, in_mpi_ns),
    FIELD(visit, COUNT, skew_ns),
    FIELD(visit, COUNT, late),
    FIELD_SINCE(2, visit, COUNT, bytes),
    FIELD_SINCE(2, visit, COUNT, work),
    FIELD_SINCE(3, visit, COUNT, first_part_ns),
    FIELD_SINCE(3, visit, COUNT, first_part_alone_ns),
    FIELD_SINCE(3, visit, COUNT, pauses_ns),
    FIELD_SINCE(3, visit, COUNT, pauses_alone_ns),
    FIELD_SINCE(3, visit, COUNT, full_work_ns),
    {0},
};

static const struct field round_fields[] = {
    FIELD(round, COUNT, series),
    FIELD(round, COUNT, index),
    FIELD(round, COUNT, elapsed_ns),
    FIELD(round, COUNT, sampled_ns),
    FIELD(round, COUNT, lost_ns),
    FIELD(round, COUNT, watched_ns),
    {0},
};

static const struct field rank_sums_fields[] = {
    FIELD(rank_sums, COUNT, cell),
    FIELD(rank_sums, COUNT, rank),
    FIELD(rank_sums, COUNT, visits),
    FIELD(rank_sums, COUNT, units),
    FIELD(rank_sums, COUNT, comm_ns),
    FIELD(rank_sums, COUNT, comp_ns),
    FIELD(rank_sums, COUNT, overlapped_ns),
    FIELD(rank_sums, COUNT, call_ns),
    FIELD(rank_sums, COUNT, wait_ns),
    FIELD(rank_sums, COUNT, last),
    {0},
};

#define COUNTER(name, which) FIELD_AS(name, counter_sample, OPTIONAL, counter[COUNTER_##which])
static const struct field counter_sample_fields[] = {
    FIELD(counter_sample, COUNT, host),
    FIELD(counter_sample, COUNT, series),
    FIELD(counter_sample, COUNT, time_ns),
    FIELD(counter_sample, COUNT, first),
    COUNTER("user_ticks", USER_TICKS),
    COUNTER("system_ticks", SYSTEM_TICKS),
    COUNTER("steal_ticks", STEAL_TICKS),
    COUNTER("all_ticks", ALL_TICKS),
    COUNTER("frequency_khz", FREQUENCY_KHZ),
    COUNTER("throttles", THROTTLES),
    COUNTER("switches", SWITCHES),
    COUNTER("memory_bytes", MEMORY_BYTES),
    COUNTER("received_bytes", RECEIVED_BYTES),
    COUNTER("sent_bytes", SENT_BYTES),
    COUNTER("read_bytes", READ_BYTES),
    COUNTER("written_bytes", WRITTEN_BYTES),
    COUNTER("energy_uj", ENERGY_UJ),
    {0},
};

static const struct field sync_fields[] = {
    FIELD(sync, COUNT, time_ns),
    FIELD(sync, COUNT, clocks),
    FIELD(sync, COUNT, error_ns),
    FIELD(sync, COUNT, round_trip_ns),
    FIELD(sync, COUNT, cost_ns),
    FIELD_SINCE(3, sync, COUNT, read_ns),
    FIELD_SINCE(3, sync, COUNT, resolution_ns),
    {0},
};

static const struct field phase_fields[] = {
    FIELD(phase, OPTIONAL, series),
    FIELD(phase, TEXT, name),
    FIELD(phase, COUNT, time_ns),
    FIELD(phase, COUNT, unix_ns),
    {0},
};

static const struct field mark_fields[] = {
    FIELD(mark, COUNT, time_ns),
    FIELD(mark, TEXT, state),
    {0},
};

#define IN_ORDER(list, record) ((record)->index == (list).count - 1)
#define KNOWN(list, index) ((index) < (list).count)
#define OUT_OF_ORDER "is out of order, or repeated"
#define UNKNOWN(what) "names a " what " that no earlier line defines"

/* Defines NAME_fault from an expression over `run` and the record `it`. */
#define FAULT(name, expression) \
    static const char *name##_fault(const void *document, const void *record) \
    { \
        const struct run *run = document; \
        const struct name *it = record; \
        return expression; \
    }

static bool lists_every_cpu(const struct rank *rank)
{
    int64_t count = 0;
    for (const char *at = rank->cpus;; at++) {
        size_t digits = strspn(at, "0123456789");
        if (digits == 0 || digits > 9)
            return false;
        at += digits;
        count++;
        if (*at != ',')
            return !*at && count == rank->threads;
    }
}

/* clang-format off */
FAULT(host, !IN_ORDER(run->hosts, it) ? OUT_OF_ORDER : NULL)
FAULT(rank, !IN_ORDER(run->ranks, it) ? OUT_OF_ORDER
          : !KNOWN(run->hosts, it->host) ? UNKNOWN("host")
          : !lists_every_cpu(it) ? "does not list one CPU for each thread" : NULL)
FAULT(series, !IN_ORDER(run->series, it) ? OUT_OF_ORDER : NULL)
FAULT(note, !KNOWN(run->series, it->series) ? UNKNOWN("series") : NULL)
FAULT(cell, !IN_ORDER(run->cells, it) ? OUT_OF_ORDER
          : !KNOWN(run->series, it->series) ? UNKNOWN("series") : NULL)
FAULT(gap, !KNOWN(run->series, it->series) ? UNKNOWN("series") : NULL)
FAULT(visit, !KNOWN(run->cells, it->cell) ? UNKNOWN("cell") : NULL)
FAULT(round, !KNOWN(run->series, it->series) ? UNKNOWN("series") : NULL)
FAULT(rank_sums, !KNOWN(run->cells, it->cell) ? UNKNOWN("cell")
           : it->visits == 0 || it->visits > INT32_MAX ? "has an impossible number of visits"
           : !KNOWN(run->ranks, it->rank) ? UNKNOWN("rank") : NULL)
FAULT(counter_sample, !KNOWN(run->hosts, it->host) ? UNKNOWN("host")
             : !KNOWN(run->series, it->series) ? UNKNOWN("series") : NULL)
FAULT(phase, !KNOWN(run->series, it->series) ? UNKNOWN("series") : NULL)
FAULT(mark, run->ranks.count == 0 ? "comes before any 'rank' line"
          : !TEXT_MATCHES(it->state, "running", "stopped", "complete") ? "has an unknown state" : NULL)
/* clang-format on */

enum { FEW = 1 << 16, MANY = 1 << 27 };

static const struct record_type types[] = {
    RECORD_TYPE("fact", run, facts, fact, 4096, NULL),
    RECORD_TYPE("rate", run, rates, rate, FEW, NULL),
    RECORD_TYPE("host", run, hosts, host, RANKS_MAX, host_fault),
    RECORD_TYPE("rank", run, ranks, rank, RANKS_MAX, rank_fault),
    RECORD_TYPE("series", run, series, series, RUN_SERIES_MAX, series_fault),
    RECORD_TYPE("note", run, notes, note, 4096, note_fault),
    RECORD_TYPE("cell", run, cells, cell, RUN_CELLS_MAX, cell_fault),
    RECORD_TYPE("gap", run, gaps, gap, RUN_CELLS_MAX, gap_fault),
    RECORD_TYPE("visit", run, visits, visit, MANY, visit_fault),
    RECORD_TYPE("round", run, rounds, round, MANY, round_fault),
    RECORD_TYPE("tally", run, rank_sums, rank_sums, MANY, rank_sums_fault),
    RECORD_TYPE("reading", run, counter_samples, counter_sample, MANY, counter_sample_fault),
    RECORD_TYPE("sync", run, syncs, sync, MANY, NULL),
    RECORD_TYPE("phase", run, phases, phase, FEW, phase_fault),
    RECORD_TYPE("mark", run, marks, mark, MANY, mark_fault),
    {0},
};

static void condense(void *run)
{
    rank_sums_condense(run);
}

const struct record_format run_format = {
    .name = "raw",
    .version = 5,
    .what_to_do = "Give a NAME_raw.dat as bench_nbc wrote it.",
    .types = types,
    .at_mark = condense,
};

/* In version 1, every visit has its cell's size and work. */
static void upgrade_from_1(struct run *run)
{
    LIST_EACH (visit, run->visits) {
        visit->bytes = run->cells.at[visit->cell].bytes;
        visit->work = run->cells.at[visit->cell].work;
    }
}

/* Up to version 2, a sample's compute is the cell's work in one part. The clock
 * was taken to be as fast as one that is read without a system call. */
static void upgrade_from_2(struct run *run)
{
    LIST_EACH (visit, run->visits) {
        visit->first_part_ns = visit->full_work_ns = visit->compute_ns;
        visit->first_part_alone_ns = visit->sample_ns[SAMPLE_COMP];
    }
    LIST_EACH (sync, run->syncs) {
        sync->read_ns = 50;
        sync->resolution_ns = 1;
    }
}

/* Up to version 3, there are no devices. */
static void upgrade_from_3(struct run *run)
{
    LIST_EACH (rank, run->ranks)
        rank->device = NONE;
}

bool run_read(const char *path, struct run *run, struct error *error)
{
    *run = (struct run){0};
    run->path = text_keep(&run->pool, path);
    if (!record_read(&run_format, path, run, &run->pool, &run->source, error))
        return false;
    if (run->source.version <= 1)
        upgrade_from_1(run);
    if (run->source.version <= 2)
        upgrade_from_2(run);
    if (run->source.version <= 3)
        upgrade_from_3(run);
    struct parameters usual = parameters_usual();
    LIST_EACH (series, run->series)
        parameters_record(&usual, run->source.version, series, &run->pool);
    return true;
}

void run_release(struct run *run)
{
    record_release(&run_format, run, &run->pool);
}
