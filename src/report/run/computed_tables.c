#include "report/run/computed_tables.h"

#include "analysis/run/nodes.h"
#include "analysis/run/rank_times.h"
#include "base/units.h"

#include <stdlib.h>

#define VALUE(name, metric) FIELD_AS(name, result, REAL, metrics[METRIC_##metric].value)
#define BOUNDS(low_name, high_name, metric) \
    FIELD_AS(low_name, result, REAL, metrics[METRIC_##metric].low), \
        FIELD_AS(high_name, result, REAL, metrics[METRIC_##metric].high)
#define FIGURE(name, figure) FIELD_AS(name, result, REAL, figures[FIGURE_##figure])
#define PARAMETER(type, name, column_type, column, ...) \
    FIELD_AS(#column, result, column_type, series.column),

/* Scripts may count on this order: new columns go at the end. */
static const struct field cell_columns[] = {
    FIELD_AS("collective", result, TEXT, series.collective),
    PARAMETERS_FIRST(PARAMETER) /* kernel, progress */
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
    PARAMETERS_SECOND(PARAMETER) /* persistent to counts */
    FIELD(result, COUNT, bytes_min),
    FIELD(result, COUNT, bytes_max),
    FIGURE("stake_percent", STAKE_PERCENT),
    FIELD_AS("overhead_systematic_below", result, REAL, systematic[METRIC_OVERHEAD].below),
    FIELD_AS("overhead_systematic_above", result, REAL, systematic[METRIC_OVERHEAD].above),
    FIELD(result, REAL, at_most_percent),
    FIELD(result, REAL, row_comm_us),
    FIELD(result, REAL, column_comp_us),
    FIELD(result, COUNT, nearest_diagonal),
    FIELD(result, COUNT, on_size_curve),
    PARAMETERS_THIRD(PARAMETER) /* loop to memory */
    FIELD(result, REAL, hidden_at_most_percent),
    PARAMETERS_LAST(PARAMETER) /* sync */
    {0},
};

static void print_results(FILE *out, enum table_format format, const struct pooled_launches *set,
                          bool probes)
{
    LIST(struct result) rows = {0};
    LIST_EACH (result, set->results.cells)
        if ((result->cell.probe != 0) == probes)
            *LIST_ADD(rows) = *result;
    table_print(out, format, TABLE_OF(cell_columns, rows));
    free(rows.at);
}

void computed_tables_cells(FILE *out, enum table_format format, const struct pooled_launches *set)
{
    print_results(out, format, set, false);
}

void computed_tables_probes(FILE *out, enum table_format format, const struct pooled_launches *set)
{
    print_results(out, format, set, true);
}

#define RANK_COLUMNS \
    FIELD(rank_result, COUNT, launch), FIELD(rank_result, TEXT, collective), \
        FIELD(rank_result, COUNT, rank), FIELD(rank_result, TEXT, host), \
        FIELD(rank_result, COUNT, samples), FIELD(rank_result, REAL, work_units), \
        FIELD(rank_result, REAL, comm_us), FIELD(rank_result, REAL, comp_us), \
        FIELD(rank_result, REAL, overlapped_us), FIELD(rank_result, REAL, call_us), \
        FIELD(rank_result, REAL, wait_us), FIELD(rank_result, REAL, comm_relative), \
        FIELD(rank_result, REAL, comp_relative), FIELD(rank_result, REAL, last_share)

void computed_tables_ranks(FILE *out, enum table_format format, const struct pooled_launches *set)
{
    static const struct field columns[] = {RANK_COLUMNS, {0}};
    struct rank_results ranks = {0};
    LIST_EACH (run, set->runs)
        rank_times_by_series(run, pooled_launches_launch(set, run), &ranks);
    table_print(out, format, TABLE_OF(columns, ranks.rows));
    free(ranks.rows.at);
}

void computed_tables_rank_cells(FILE *out, enum table_format format,
                                const struct pooled_launches *set)
{
    static const struct field columns[] = {RANK_COLUMNS,
                                           FIELD(rank_result, COUNT, bytes),
                                           FIELD(rank_result, REAL, comp_target_us),
                                           {0}};
    struct rank_results ranks = {0};
    LIST_EACH (run, set->runs)
        rank_times_by_cell(run, pooled_launches_launch(set, run), &ranks);
    table_print(out, format, TABLE_OF(columns, ranks.rows));
    free(ranks.rows.at);
}

void computed_tables_nodes(FILE *out, enum table_format format, const struct pooled_launches *set)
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
    struct pool pool = {0};
    struct node_results nodes = {0};
    LIST_EACH (run, set->runs)
        nodes_build(run, pooled_launches_launch(set, run), &nodes);
    LIST_EACH (row, nodes.rows)
        row->utc = text_format(&pool, "%s", units_date(row->unix_ns).text);
    table_print(out, format, TABLE_OF(columns, nodes.rows));
    free(nodes.rows.at);
    text_release(&pool);
}
