/* The records of the raw file, and what makes each one valid. */
#include "data/run.h"

#include <string.h>

static const struct field fact_fields[] = {
    FIELD(fact, TEXT, group),
    FIELD(fact, TEXT, key),
    FIELD(fact, TEXT, value),
    {0},
};

static const struct field host_fields[] = {
    FIELD(host, COUNT, index),
    FIELD(host, TEXT, name),
    FIELD(host, TEXT, cpu_model),
    FIELD(host, TEXT, isa),
    {0},
};

static const struct field rank_fields[] = {
    FIELD(rank, COUNT, index),
    FIELD(rank, COUNT, host),
    FIELD(rank, COUNT, threads),
    FIELD(rank, TEXT, cpus),
    FIELD(rank, OPTIONAL, spare_cpu),
    FIELD(rank, TEXT, core_kind),
    FIELD(rank, REAL, calibrated_unit_ns),
    {0},
};

const struct field series_fields[] = {
    FIELD(series, COUNT, index),      FIELD(series, TEXT, collective),
    FIELD(series, TEXT, kernel),      FIELD(series, TEXT, progress),
    FIELD(series, COUNT, persistent), FIELD(series, TEXT, datatype),
    FIELD(series, TEXT, reduction),   FIELD(series, TEXT, root),
    FIELD(series, COUNT, in_place),   FIELD(series, TEXT, layout),
    FIELD(series, TEXT, cache),       FIELD(series, COUNT, communicators),
    FIELD(series, TEXT, counts),      FIELD(series, COUNT, symmetric),
    FIELD_SINCE(3, series, loop),     {0},
};

static const struct field note_fields[] = {
    FIELD(note, OPTIONAL, series),
    FIELD(note, TEXT, code),
    FIELD(note, TEXT, text),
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
    FIELD(visit, COUNT, order),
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
    FIELD_SINCE(2, visit, bytes),
    FIELD_SINCE(2, visit, work),
    FIELD_SINCE(3, visit, first_part_ns),
    FIELD_SINCE(3, visit, first_part_alone_ns),
    FIELD_SINCE(3, visit, pauses_ns),
    FIELD_SINCE(3, visit, pauses_alone_ns),
    FIELD_SINCE(3, visit, full_work_ns),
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

static const struct field tally_fields[] = {
    FIELD(tally, COUNT, cell),
    FIELD(tally, COUNT, rank),
    FIELD(tally, COUNT, visits),
    FIELD(tally, COUNT, units),
    FIELD(tally, COUNT, comm_ns),
    FIELD(tally, COUNT, comp_ns),
    FIELD(tally, COUNT, overlapped_ns),
    FIELD(tally, COUNT, call_ns),
    FIELD(tally, COUNT, wait_ns),
    FIELD(tally, COUNT, last),
    {0},
};

#define COUNTER(name, which) FIELD_AS(name, reading, OPTIONAL, counter[COUNTER_##which])
static const struct field reading_fields[] = {
    FIELD(reading, COUNT, host),
    FIELD(reading, COUNT, series),
    FIELD(reading, COUNT, time_ns),
    FIELD(reading, COUNT, first),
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
    FIELD(sync, COUNT, time_ns),         FIELD(sync, COUNT, clocks),
    FIELD(sync, COUNT, error_ns),        FIELD(sync, COUNT, round_trip_ns),
    FIELD(sync, COUNT, cost_ns),         FIELD_SINCE(3, sync, read_ns),
    FIELD_SINCE(3, sync, resolution_ns), {0},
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

static bool lists_every_kind(int64_t order)
{
    int seen = 0;
    for (int i = 0; i < SAMPLE_KINDS; i++, order /= 10)
        seen |= 1 << (order % 10);
    return order == 0 && seen == (1 << (SAMPLE_KINDS + 1)) - 2;
}

static bool is_state(const char *state)
{
    return text_equal(state, "running") || text_equal(state, "stopped") ||
           text_equal(state, "complete");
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
FAULT(visit, !KNOWN(run->cells, it->cell) ? UNKNOWN("cell")
           : !lists_every_kind(it->order) ? "has an order that is not 1234 shuffled" : NULL)
FAULT(round, !KNOWN(run->series, it->series) ? UNKNOWN("series") : NULL)
FAULT(tally, !KNOWN(run->cells, it->cell) ? UNKNOWN("cell")
           : it->visits == 0 || it->visits > INT32_MAX ? "has an impossible number of visits"
           : !KNOWN(run->ranks, it->rank) ? UNKNOWN("rank") : NULL)
FAULT(reading, !KNOWN(run->hosts, it->host) ? UNKNOWN("host")
             : !KNOWN(run->series, it->series) ? UNKNOWN("series") : NULL)
FAULT(phase, !KNOWN(run->series, it->series) ? UNKNOWN("series") : NULL)
FAULT(mark, run->ranks.count == 0 ? "comes before any 'rank' line"
          : !is_state(it->state) ? "has an unknown state" : NULL)
/* clang-format on */

enum { FEW = 1 << 16, MANY = 1 << 27 };

static const struct record_type types[] = {
    RECORD_TYPE(run, facts, fact, 4096, NULL),
    RECORD_TYPE(run, rates, rate, FEW, NULL),
    RECORD_TYPE(run, hosts, host, RUN_RANKS_MAX, host_fault),
    RECORD_TYPE(run, ranks, rank, RUN_RANKS_MAX, rank_fault),
    RECORD_TYPE(run, series, series, RUN_SERIES_MAX, series_fault),
    RECORD_TYPE(run, notes, note, 4096, note_fault),
    RECORD_TYPE(run, cells, cell, RUN_CELLS_MAX, cell_fault),
    RECORD_TYPE(run, gaps, gap, RUN_CELLS_MAX, gap_fault),
    RECORD_TYPE(run, visits, visit, MANY, visit_fault),
    RECORD_TYPE(run, rounds, round, MANY, round_fault),
    RECORD_TYPE(run, tallies, tally, MANY, tally_fault),
    RECORD_TYPE(run, readings, reading, MANY, reading_fault),
    RECORD_TYPE(run, syncs, sync, MANY, NULL),
    RECORD_TYPE(run, phases, phase, FEW, phase_fault),
    RECORD_TYPE(run, marks, mark, MANY, mark_fault),
    {0},
};

const struct record_format run_format = {
    .name = "raw",
    .version = 3,
    .remedy = "Give a NAME_raw.dat as bench_nbc wrote it.",
    .types = types,
};

/* In version 1, every visit has its cell's size and work. */
static void upgrade_from_1(struct run *run)
{
    LIST_EACH (visit, run->visits) {
        visit->bytes = run->cells.at[visit->cell].bytes;
        visit->work = run->cells.at[visit->cell].work;
    }
}

/* Up to version 2, a sample is one step, and its compute is the cell's work in one part. The clock
 * was taken to be as fast as one that is read without a system call. */
static void upgrade_from_2(struct run *run)
{
    LIST_EACH (series, run->series)
        series->loop = 1;
    LIST_EACH (visit, run->visits) {
        visit->first_part_ns = visit->full_work_ns = visit->compute_ns;
        visit->first_part_alone_ns = visit->sample_ns[SAMPLE_COMP];
        visit->pauses_ns = visit->pauses_alone_ns = 0;
    }
    LIST_EACH (sync, run->syncs) {
        sync->read_ns = 50;
        sync->resolution_ns = 1;
    }
}

bool run_read(const char *path, struct run *run, struct error *error)
{
    *run = (struct run){0};
    run->path = run_text(run, path);
    if (!record_read(&run_format, path, run, &run->pool, &run->source, error))
        return false;
    if (run->source.version <= 1)
        upgrade_from_1(run);
    if (run->source.version <= 2)
        upgrade_from_2(run);
    return true;
}

void run_release(struct run *run)
{
    record_release(&run_format, run, &run->pool);
}
