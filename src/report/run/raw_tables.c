#include "report/run/raw_tables.h"

#include "base/units.h"
#include "report/run/notes.h"

#define LAUNCH ((union table_value){pooled_launches_launch(set, run)})
#define MICROSECONDS(ns) ((union table_value){.real = results_us(ns)})
#define TEXT(value) ((union table_value){.text = (value)})

const char *raw_tables_samples(struct table_values *rows, const struct pooled_launches *set,
                               const struct run *run)
{
    static const char *const kinds[] = {"comm", "comp", "overlapped", "blocking"};
    LIST_EACH (visit, run->visits)
        for (int position = 0; position < SAMPLE_KINDS; position++) {
            const struct cell *cell = &run->cells.at[visit->cell];
            enum sample_kind kind = visit->order[position];
#define PART(ns) MICROSECONDS(kind == SAMPLE_OVERLAPPED ? visit->ns : NONE)
            TABLE_ROW(rows, LAUNCH, TEXT(run->series.at[cell->series].collective), {visit->bytes},
                      MICROSECONDS(cell->comm_target_ns), MICROSECONDS(cell->comp_target_ns),
                      {visit->round}, SECONDS(visit->time_ns), TEXT(kinds[kind]),
                      MICROSECONDS(visit->sample_ns[kind]), PART(call_ns), PART(compute_ns),
                      PART(poll_ns), PART(wait_ns), PART(skew_ns));
        }
    return "launch:count collective:text bytes:count comm_target_us:real comp_target_us:real "
           "round:count time_s:real kind:text time_us:real call_us:real compute_us:real "
           "poll_us:real wait_us:real skew_us:real";
}

const char *raw_tables_placement(struct table_values *rows, const struct pooled_launches *set,
                                 const struct run *run)
{
    LIST_EACH (rank, run->ranks) {
        const char *cpus = rank->cpus;
        for (int64_t thread = 0; thread < rank->threads; thread++) {
            int64_t cpu = run_next_cpu(&cpus);
            TABLE_ROW(rows, LAUNCH, {rank->index}, TEXT(run->hosts.at[rank->host].name), {thread},
                      {cpu}, {rank->spare_cpu}, TEXT(rank->core_kind), {rank->device},
                      TEXT(rank->visible_devices), MICROSECONDS(rank->launch_ns ?: NONE));
        }
    }
    return "launch:count rank:count host:text thread:count cpu:count spare_cpu:count "
           "core_kind:text device:count visible_devices:text launch_us:real";
}

const char *raw_tables_gaps(struct table_values *rows, const struct pooled_launches *set,
                            const struct run *run)
{
    LIST_EACH (gap, run->gaps)
        TABLE_ROW(rows, LAUNCH, {pooled_launches_series(set, run, gap->series)},
                  TEXT(run->series.at[gap->series].collective), {gap->bytes},
                  MICROSECONDS(gap->comm_target_ns), MICROSECONDS(gap->comp_target_ns),
                  TEXT(gap->code), TEXT(notes_gap_reason(gap)));
    return "launch:count series:count collective:text bytes:count comm_target_us:real "
           "comp_target_us:real code:text reason:text";
}

const char *raw_tables_phases(struct table_values *rows, const struct pooled_launches *set,
                              const struct run *run)
{
    LIST_EACH (phase, run->phases)
        TABLE_ROW(rows, LAUNCH,
                  TEXT(phase->series == NONE ? "" : run->series.at[phase->series].collective),
                  TEXT(phase->name), SECONDS(phase->time_ns),
                  TEXT(text_format(&rows->pool, "%s", units_date(phase->unix_ns).text)));
    return "launch:count collective:text phase:text time_s:real utc:text";
}

const char *raw_tables_clock(struct table_values *rows, const struct pooled_launches *set,
                             const struct run *run)
{
    LIST_EACH (sync, run->syncs)
        TABLE_ROW(rows, LAUNCH, SECONDS(sync->time_ns), {sync->clocks},
                  MICROSECONDS(sync->error_ns), MICROSECONDS(sync->round_trip_ns),
                  MICROSECONDS(sync->cost_ns), MICROSECONDS(sync->read_ns),
                  MICROSECONDS(sync->resolution_ns));
    return "launch:count time_s:real clocks:count error_us:real round_trip_us:real cost_us:real "
           "read_us:real resolution_us:real";
}

const char *raw_tables_facts(struct table_values *rows, const struct pooled_launches *set,
                             const struct run *run)
{
    LIST_EACH (fact, run->facts)
        TABLE_ROW(rows, LAUNCH, TEXT(fact->group), TEXT(fact->key), TEXT(fact->value));
    return "launch:count group:text key:text value:text";
}
