#include "report/tables.h"

#include "analysis/nodes.h"
#include "analysis/ranks.h"
#include "base/units.h"
#include "report/findings.h"

#include <math.h>
#include <stdlib.h>

/* Where a table goes. */
struct sink {
    FILE *out;
    enum table_format format;
    struct pool pool;
};

#define EMIT(sink, columns, list) \
    do { \
        table_print((sink)->out, (sink)->format, TABLE_OF(columns, list)); \
        free((list).at); \
    } while (0)

#define LAUNCH(study, run) ((run) - (study)->runs.at + 1)

#define VALUE(name, metric) FIELD_AS(name, result, REAL, metrics[METRIC_##metric].value)
#define BOUNDS(low_name, high_name, metric) \
    FIELD_AS(low_name, result, REAL, metrics[METRIC_##metric].low), \
        FIELD_AS(high_name, result, REAL, metrics[METRIC_##metric].high)
#define FIGURE(name, figure) FIELD_AS(name, result, REAL, figures[FIGURE_##figure])
#define TRAIT(type, member) FIELD_AS(#member, result, type, series.member)

/* Scripts may count on this order: new columns go at the end. */
static const struct field cell_columns[] = {
    TRAIT(TEXT, collective),
    TRAIT(TEXT, kernel),
    TRAIT(TEXT, progress),
    FIELD_AS("bytes", result, COUNT, cell.bytes),
    FIELD(result, REAL, comm_target_us),
    FIELD(result, REAL, comp_target_us),
    FIELD(result, COUNT, samples),
    VALUE("comm_us", COMM),
    VALUE("comp_us", COMP),
    VALUE("blocking_us", BLOCKING),
    VALUE("overlapped_us", OVERLAPPED),
    VALUE("call_us", CALL),
    VALUE("wait_us", WAIT),
    VALUE("overhead_ratio", OVERHEAD),
    BOUNDS("overhead_low", "overhead_high", OVERHEAD),
    VALUE("comm_ratio", COMM_RATIO),
    VALUE("comp_ratio", COMP_RATIO),
    VALUE("mpi_impact_ratio", IMPACT),
    VALUE("core_share", CORE_SHARE),
    VALUE("speedup", SPEEDUP),
    FIELD_AS("verdict", result, TEXT, verdict_name),
    FIELD_AS("cause", result, TEXT, cause_name),
    BOUNDS("comm_ratio_low", "comm_ratio_high", COMM_RATIO),
    BOUNDS("comp_ratio_low", "comp_ratio_high", COMP_RATIO),
    BOUNDS("mpi_impact_low", "mpi_impact_high", IMPACT),
    BOUNDS("core_share_low", "core_share_high", CORE_SHARE),
    BOUNDS("speedup_low", "speedup_high", SPEEDUP),
    BOUNDS("comm_low_us", "comm_high_us", COMM),
    BOUNDS("blocking_low_us", "blocking_high_us", BLOCKING),
    BOUNDS("overlapped_low_us", "overlapped_high_us", OVERLAPPED),
    VALUE("compute_us", COMPUTE),
    VALUE("poll_us", POLL),
    FIGURE("ideal_us", IDEAL),
    FIGURE("overlap_percent", OVERLAP_PERCENT),
    FIGURE("comm_min_us", COMM_MIN),
    FIGURE("comm_p99_us", COMM_P99),
    FIGURE("overlapped_min_us", OVERLAPPED_MIN),
    FIGURE("overlapped_p99_us", OVERLAPPED_P99),
    FIGURE("bandwidth_mb_s", BANDWIDTH),
    FIGURE("setup_us", SETUP),
    FIGURE("skew_us", SKEW),
    FIELD(result, COUNT, late),
    FIELD(result, COUNT, launches),
    FIELD_AS("work_units", result, COUNT, cell.work),
    FIELD(result, COUNT, diagonal),
    FIELD_AS("matched", result, COUNT, cell.matched),
    FIELD_AS("series", result, COUNT, series.index),
    TRAIT(COUNT, persistent),
    TRAIT(TEXT, datatype),
    TRAIT(TEXT, reduction),
    TRAIT(TEXT, root),
    TRAIT(COUNT, in_place),
    TRAIT(TEXT, layout),
    TRAIT(TEXT, cache),
    TRAIT(COUNT, communicators),
    TRAIT(TEXT, counts),
    FIELD(result, COUNT, bytes_min),
    FIELD(result, COUNT, bytes_max),
    FIGURE("stake_percent", STAKE_PERCENT),
    FIELD_AS("overhead_systematic_below", result, REAL, systematic[METRIC_OVERHEAD].below),
    FIELD_AS("overhead_systematic_above", result, REAL, systematic[METRIC_OVERHEAD].above),
    TRAIT(COUNT, loop),
    FIELD(result, REAL, at_most_percent),
    FIELD(result, REAL, row_comm_us),
    FIELD(result, REAL, column_comp_us),
    {0},
};

static void print_results(struct sink *sink, const struct study *study, bool probes)
{
    LIST(struct result) rows = {0};
    LIST_EACH (result, study->results.cells)
        if ((result->cell.probe != 0) == probes)
            *LIST_ADD(rows) = *result;
    EMIT(sink, cell_columns, rows);
}

static void print_cells(struct sink *sink, const struct study *study)
{
    print_results(sink, study, false);
}

static void print_probes(struct sink *sink, const struct study *study)
{
    print_results(sink, study, true);
}

#define RANK_COLUMNS \
    FIELD(rank_result, COUNT, launch), FIELD(rank_result, TEXT, collective), \
        FIELD(rank_result, COUNT, rank), FIELD(rank_result, TEXT, host), \
        FIELD(rank_result, COUNT, samples), FIELD(rank_result, REAL, work_units), \
        FIELD(rank_result, REAL, comm_us), FIELD(rank_result, REAL, comp_us), \
        FIELD(rank_result, REAL, overlapped_us), FIELD(rank_result, REAL, call_us), \
        FIELD(rank_result, REAL, wait_us), FIELD(rank_result, REAL, comm_relative), \
        FIELD(rank_result, REAL, comp_relative), FIELD(rank_result, REAL, last_share)

static void print_ranks(struct sink *sink, const struct study *study)
{
    static const struct field columns[] = {RANK_COLUMNS, {0}};
    struct rank_results ranks = {0};
    LIST_EACH (run, study->runs)
        ranks_by_series(run, LAUNCH(study, run), &ranks);
    EMIT(sink, columns, ranks.rows);
}

static void print_rank_cells(struct sink *sink, const struct study *study)
{
    static const struct field columns[] = {RANK_COLUMNS,
                                           FIELD(rank_result, COUNT, bytes),
                                           FIELD(rank_result, REAL, comp_target_us),
                                           {0}};
    struct rank_results ranks = {0};
    LIST_EACH (run, study->runs)
        ranks_by_cell(run, LAUNCH(study, run), &ranks);
    EMIT(sink, columns, ranks.rows);
}

static void print_samples(struct sink *sink, const struct study *study)
{
    static const char *const kinds[] = {"comm", "comp", "overlapped", "blocking"};
    struct row {
        int64_t launch, bytes, round;
        const char *collective, *kind;
        double comm_target_us, comp_target_us, time_s, time_us, call_us, compute_us, poll_us,
            wait_us, skew_us;
    };
    static const struct field columns[] = {
        FIELD(row, COUNT, launch),
        FIELD(row, TEXT, collective),
        FIELD(row, COUNT, bytes),
        FIELD(row, REAL, comm_target_us),
        FIELD(row, REAL, comp_target_us),
        FIELD(row, COUNT, round),
        FIELD(row, REAL, time_s),
        FIELD(row, TEXT, kind),
        FIELD(row, REAL, time_us),
        FIELD(row, REAL, call_us),
        FIELD(row, REAL, compute_us),
        FIELD(row, REAL, poll_us),
        FIELD(row, REAL, wait_us),
        FIELD(row, REAL, skew_us),
        {0},
    };
    LIST(struct row) rows = {0};
    LIST_EACH (run, study->runs)
        LIST_EACH (visit, run->visits)
            for (int place = 0; place < SAMPLE_KINDS; place++) {
                const struct cell *cell = &run->cells.at[visit->cell];
                enum sample_kind kind = run_kind_at(visit->order, place);
                double part = kind == SAMPLE_OVERLAPPED ? 1e-3 : NAN;
                *LIST_ADD(rows) = (struct row){LAUNCH(study, run),
                                               visit->bytes,
                                               visit->round,
                                               run->series.at[cell->series].collective,
                                               kinds[kind],
                                               results_us(cell->comm_target_ns),
                                               results_us(cell->comp_target_ns),
                                               (double)visit->time_ns / 1e9,
                                               results_us(visit->sample_ns[kind]),
                                               part * (double)visit->call_ns,
                                               part * (double)visit->compute_ns,
                                               part * (double)visit->poll_ns,
                                               part * (double)visit->wait_ns,
                                               part * (double)visit->skew_ns};
            }
    EMIT(sink, columns, rows);
}

static void print_placement(struct sink *sink, const struct study *study)
{
    struct row {
        int64_t launch, rank, thread, cpu, spare_cpu;
        const char *host, *core_kind;
    };
    static const struct field columns[] = {
        FIELD(row, COUNT, launch),   FIELD(row, COUNT, rank),
        FIELD(row, TEXT, host),      FIELD(row, COUNT, thread),
        FIELD(row, COUNT, cpu),      FIELD(row, OPTIONAL, spare_cpu),
        FIELD(row, TEXT, core_kind), {0},
    };
    LIST(struct row) rows = {0};
    LIST_EACH (run, study->runs)
        LIST_EACH (rank, run->ranks) {
            const char *cpus = rank->cpus;
            for (int64_t thread = 0; thread < rank->threads; thread++)
                *LIST_ADD(rows) = (struct row){
                    LAUNCH(study, run),  rank->index,     thread,
                    run_next_cpu(&cpus), rank->spare_cpu, run->hosts.at[rank->host].name,
                    rank->core_kind};
        }
    EMIT(sink, columns, rows);
}

static void print_nodes(struct sink *sink, const struct study *study)
{
#define RATE(member) FIELD(node_result, REAL, member)
    static const struct field columns[] = {
        FIELD(node_result, COUNT, launch),
        FIELD(node_result, TEXT, host),
        FIELD(node_result, TEXT, collective),
        RATE(start_s),
        RATE(time_s),
        FIELD(node_result, TEXT, utc),
        RATE(user_percent),
        RATE(system_percent),
        RATE(steal_percent),
        RATE(frequency_mhz),
        RATE(throttles),
        RATE(switches_per_s),
        RATE(memory_mib),
        RATE(received_mb_s),
        RATE(sent_mb_s),
        RATE(read_mb_s),
        RATE(written_mb_s),
        RATE(power_w),
        {0},
    };
    struct node_results nodes = {0};
    LIST_EACH (run, study->runs)
        nodes_build(run, LAUNCH(study, run), &nodes);
    LIST_EACH (row, nodes.rows)
        row->utc = text_format(&sink->pool, "%s", units_date(row->unix_ns).text);
    EMIT(sink, columns, nodes.rows);
}

static void print_gaps(struct sink *sink, const struct study *study)
{
    struct row {
        int64_t launch, series, bytes;
        double comm_target_us, comp_target_us;
        const char *collective, *code, *reason;
    };
    static const struct field columns[] = {
        FIELD(row, COUNT, launch),
        FIELD(row, COUNT, series),
        FIELD(row, TEXT, collective),
        FIELD(row, OPTIONAL, bytes),
        FIELD(row, REAL, comm_target_us),
        FIELD(row, REAL, comp_target_us),
        FIELD(row, TEXT, code),
        FIELD(row, TEXT, reason),
        {0},
    };
    LIST(struct row) rows = {0};
    LIST_EACH (run, study->runs)
        LIST_EACH (gap, run->gaps)
            *LIST_ADD(rows) = (struct row){LAUNCH(study, run),
                                           study_series(study, run, gap->series),
                                           gap->bytes,
                                           results_us(gap->comm_target_ns),
                                           results_us(gap->comp_target_ns),
                                           run->series.at[gap->series].collective,
                                           gap->code,
                                           gap->reason};
    EMIT(sink, columns, rows);
}

static void print_phases(struct sink *sink, const struct study *study)
{
    struct row {
        int64_t launch;
        double time_s;
        const char *collective, *phase, *utc;
    };
    static const struct field columns[] = {
        FIELD(row, COUNT, launch), FIELD(row, TEXT, collective), FIELD(row, TEXT, phase),
        FIELD(row, REAL, time_s),  FIELD(row, TEXT, utc),        {0},
    };
    LIST(struct row) rows = {0};
    LIST_EACH (run, study->runs)
        LIST_EACH (phase, run->phases)
            *LIST_ADD(rows) = (struct row){
                LAUNCH(study, run), (double)phase->time_ns / 1e9,
                phase->series == NONE ? "" : run->series.at[phase->series].collective, phase->name,
                text_format(&sink->pool, "%s", units_date(phase->unix_ns).text)};
    EMIT(sink, columns, rows);
}

static void print_clock(struct sink *sink, const struct study *study)
{
    struct row {
        int64_t launch, clocks;
        double time_s, error_us, round_trip_us, cost_us, read_us, resolution_us;
    };
    static const struct field columns[] = {
        FIELD(row, COUNT, launch),  FIELD(row, REAL, time_s),        FIELD(row, COUNT, clocks),
        FIELD(row, REAL, error_us), FIELD(row, REAL, round_trip_us), FIELD(row, REAL, cost_us),
        FIELD(row, REAL, read_us),  FIELD(row, REAL, resolution_us), {0},
    };
    LIST(struct row) rows = {0};
    LIST_EACH (run, study->runs)
        LIST_EACH (sync, run->syncs)
            *LIST_ADD(rows) = (struct row){LAUNCH(study, run),
                                           sync->clocks,
                                           (double)sync->time_ns / 1e9,
                                           results_us(sync->error_ns),
                                           results_us(sync->round_trip_ns),
                                           results_us(sync->cost_ns),
                                           results_us(sync->read_ns),
                                           results_us(sync->resolution_ns)};
    EMIT(sink, columns, rows);
}

static void print_series(struct sink *sink, const struct study *study)
{
    struct row {
        int64_t series;
        const char *collective, *title;
    };
    static const struct field columns[] = {
        FIELD(row, COUNT, series), FIELD(row, TEXT, collective), FIELD(row, TEXT, title), {0}};
    LIST(struct row) rows = {0};
    LIST_EACH (series, study->results.series)
        *LIST_ADD(rows) = (struct row){series->index, series->collective,
                                       findings_series_title(&sink->pool, series)};
    EMIT(sink, columns, rows);
}

static void print_facts(struct sink *sink, const struct study *study)
{
    struct row {
        int64_t launch;
        const char *group, *key, *value;
    };
    static const struct field columns[] = {FIELD(row, COUNT, launch),
                                           FIELD(row, TEXT, group),
                                           FIELD(row, TEXT, key),
                                           FIELD(row, TEXT, value),
                                           {0}};
    LIST(struct row) rows = {0};
    LIST_EACH (run, study->runs)
        LIST_EACH (fact, run->facts)
            *LIST_ADD(rows) = (struct row){LAUNCH(study, run), fact->group, fact->key, fact->value};
    EMIT(sink, columns, rows);
}

static void print_findings(struct sink *sink, const struct study *study)
{
    struct findings findings;
    findings_build(&findings, study);
    findings_print_table(sink->out, sink->format, &findings);
    findings_release(&findings);
}

void tables_print(FILE *out, enum table_format format, int64_t which, const struct study *study)
{
    static void (*const printers[])(struct sink *, const struct study *) = {
        print_cells,  print_ranks,      print_samples,  print_placement, print_nodes,
        print_probes, print_rank_cells, print_gaps,     print_phases,    print_clock,
        print_series, print_facts,      print_findings,
    };
    _Static_assert(COUNT_OF(printers) == TABLES_FINDINGS + 1, "findings is the last table");
    struct sink sink = {.out = out, .format = format};
    printers[which](&sink, study);
    text_release(&sink.pool);
}
