#include "report/run/table_by_name.h"

#include "analysis/run/rank_times.h"
#include "data/advice_file.h"
#include "data/profile_file.h"
#include "report/run/computed_tables.h"
#include "report/run/raw_tables.h"
#include "report/run/run_sentences.h"

static void print_series(FILE *out, enum table_format format, const struct pooled_launches *set)
{
    struct table_values rows = {0};
    LIST_EACH (series, set->results.series)
        TABLE_ROW(&rows, {series->index}, {.text = series->collective},
                  {.text = run_sentences_series_title(&rows.pool, series)});
    table_print_values(out, format, "series:count collective:text title:text", &rows);
}

static void print_findings(FILE *out, enum table_format format, const struct pooled_launches *set)
{
    struct findings findings;
    run_sentences_build(&findings, set);
    findings_print_table(out, format, &findings);
    findings_release(&findings);
}

static void print_thresholds(FILE *out, enum table_format format, const struct pooled_launches *set)
{
    (void)set;
    struct table_values rows = {0};
    TABLE_ROW(&rows, {.real = verdict_boundaries[0]}, {.real = verdict_boundaries[1]},
              {.real = verdict_boundaries[2]}, {.real = VERDICT_WIDTH_MAX},
              {.real = VERDICT_IMPACT_SLIGHT}, {.real = RANK_TIMES_STRAGGLER},
              {.real = VERDICT_HIDDEN_LITTLE_PERCENT});
    table_print_values(out, format,
                       "partial_from:real serialized_from:real harmful_from:real width_max:real "
                       "impact_slight:real straggler_from:real hidden_little_percent:real",
                       &rows);
}

void table_by_name_print(FILE *out, enum table_format format, int64_t which,
                         const struct pooled_launches *set)
{
    static const struct {
        void (*print)(FILE *out, enum table_format format, const struct pooled_launches *set);
        raw_table *add_rows; /* of each run, where there is no `print` */
    } tables[] = {
        {.print = computed_tables_cells},
        {.print = computed_tables_ranks},
        {.add_rows = raw_tables_samples},
        {.add_rows = raw_tables_placement},
        {.print = computed_tables_nodes},
        {.print = computed_tables_probes},
        {.print = computed_tables_rank_cells},
        {.add_rows = raw_tables_gaps},
        {.add_rows = raw_tables_phases},
        {.add_rows = raw_tables_clock},
        {.print = print_series},
        {.add_rows = raw_tables_facts},
        {.print = print_findings},
        {.print = print_thresholds},
    };
    if (tables[which].print) {
        tables[which].print(out, format, set);
        return;
    }
    struct table_values rows = {0};
    const char *columns = "";
    LIST_EACH (run, set->runs)
        columns = tables[which].add_rows(&rows, set, run);
    table_print_values(out, format, columns, &rows);
}

void table_by_name_print_formats(FILE *out, enum table_format format, const struct words *names)
{
    static const struct record_format *const known[] = {&run_format, &advice_file_format,
                                                        &calibration_format, &profile_format};
    struct table_values rows = {0};
    LIST_EACH (name, names->list) {
        const char *kind = "other";
        for (size_t i = 0; i < COUNT_OF(known); i++)
            kind = record_is(known[i], *name) ? known[i]->name : kind;
        TABLE_ROW(&rows, {.text = text_keep(&rows.pool, *name)}, {.text = kind});
    }
    table_print_values(out, format, "file:text format:text", &rows);
}
