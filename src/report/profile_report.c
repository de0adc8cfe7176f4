#include "report/profile_report.h"

#include "base/installed.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The summary lists this many sites. The table has all. */
#define LISTED_MAX 12

/* Under this share of the run, there is next to nothing to win. */
#define LITTLE_PERCENT 1.0

static const char *const class_names[] = {"waits", "no-compute", "blocking"};

static const char *source_name(struct pool *pool, const struct source *source)
{
    /* A C++ function goes without its parameters. */
    const char *function = text_format(
        pool, "%.*s", 1 + (int)strcspn(source->function + (*source->function != 0), "("),
        source->function);
    if (source->line != NONE)
        return text_format(pool, "%s:%" PRId64 "%s%s", basename(source->file), source->line,
                           *function ? " in " : "", function);
    if (*function)
        return function;
    return *source->module
               ? text_format(pool, "%s+0x%" PRIx64, basename(source->module), source->offset)
               : "other sites";
}

const char *profile_report_site_name(struct pool *pool, const struct site *site)
{
    const char *name = source_name(pool, &site->place);
    return *site->caller.module
               ? text_format(pool, "%s, from %s", name, source_name(pool, &site->caller))
               : name;
}

static const char *command_for(struct pool *pool, const struct site_result *row, int64_t ranks)
{
    if (!*row->operation)
        return "";
    const char *size = text_equal(row->operation, "ibarrier")
                           ? ""
                           : text_format(pool, " -m %" PRId64, sites_cell_bytes(row));
    const char *compute =
        row->class == SITE_WAITS_BESIDE_COMPUTE
            ? text_format(pool, "%" PRId64 "us", sites_cell_compute_ns(row) / 1000)
            : "match";
    return text_format(pool, "mpiexec -n %" PRId64 " %s -C %s%s --comp-times %s --loop 8%s", ranks,
                       text_shell_word(pool, installed_program(pool, INSTALLED_BENCH)),
                       text_shell_word(pool, row->operation), size, compute,
                       text_equal(row->site.kind, SITE_PERSISTENT) ? " --persistent" : "");
}

static struct label seconds(double s)
{
    return units_duration(1e9 * s);
}

static void say_headline(struct findings *findings, const struct site_results *sites,
                         const struct profile_total *total)
{
    const struct site_result *most = sites->rows.at;
    LIST_EACH (row, sites->rows)
        most = row->site.sums.hideable_ns > most->site.sums.hideable_ns ? row : most;
    if (!most) {
        FINDING(findings, "verdict", NONE, "headline",
                "The program started MPI, but made no point-to-point or collective call.");
        return;
    }
    struct pool *pool = &findings->pool;
    double share =
        100 * (double)most->site.sums.hideable_ns / (double)total->run_ns / sites->hideable_percent;
    FINDING(findings, "verdict", NONE, "headline",
            "%.0f%% of the run is exposed communication; %s.", sites->exposed_percent,
            sites->hideable_percent < LITTLE_PERCENT
                ? text_format(pool,
                              "next to nothing (%.1f%%) could be hidden without changing the code",
                              sites->hideable_percent)
                : text_format(pool, "at most %.0f%% could be hidden, %s of it at %s",
                              sites->hideable_percent, share > 0.5 ? "most" : "the largest part",
                              profile_report_site_name(pool, &most->site)));
}

static void say_site(struct findings *findings, const struct site_result *row, int64_t ranks)
{
    struct pool *pool = &findings->pool;
    const char *meaning =
        row->class == SITE_WAITS_BESIDE_COMPUTE
            ? text_format(pool,
                          "It waits although it has %s of compute to hide behind, so a setting or "
                          "polling may hide up to %s.",
                          units_duration(1e3 * row->window_us).text, seconds(row->hideable_s).text)
        : row->class == SITE_HAS_NO_COMPUTE
            ? text_format(pool,
                          "It has next to no compute (%s) between post and wait, so only a change "
                          "of code can hide it.",
                          units_duration(1e3 * row->window_us).text)
            : "It is a blocking call. To hide it, make it non-blocking, and compute before the "
              "wait.";
    const struct spread *spread = &row->site.sums.exposed;
    const char *uneven = !row->uneven ? ""
                                      : text_format(pool,
                                                    " The ranks differ, from %s on rank %" PRId64
                                                    " to %s on rank %" PRId64
                                                    ": much of this is waiting for a late partner, "
                                                    "which no faster transfer shortens.",
                                                    units_duration((double)spread->least_ns).text,
                                                    spread->least_rank,
                                                    units_duration((double)spread->most_ns).text,
                                                    spread->most_rank),
               *command = command_for(pool, row, ranks);
    FINDING(findings, "verdict", NONE, class_names[row->class],
            "%s at %s takes %s (%.0f%% of the run). %s%s%s%s", row->site.call,
            profile_report_site_name(pool, &row->site), seconds(row->exposed_s).text,
            row->exposed_percent, meaning, uneven, *command ? " To measure it:  " : "", command);
}

static void say_all(struct profile_report *report)
{
    struct findings *findings = &report->findings;
    const struct site_results *sites = &report->sites;
    const struct profile_total *total = report->profile.totals.at;
    say_headline(findings, sites, total);
    for (int64_t i = 0; i < sites->top; i++)
        say_site(findings, &sites->rows.at[i], total->ranks);
    if (sites->exposed_percent > 100)
        FINDING(findings, "note", NONE, "threads",
                "Several threads were in MPI at once, and their times add up.");
    LIST_EACH (row, sites->rows)
        if (!*row->site.place.module)
            FINDING(findings, "warning", NONE, "limit",
                    "The program has more than %d call sites. Those past that are counted as one.",
                    PROFILE_SITES_MAX);
    FINDING(findings, "setup", NONE, "Program", "%s", profile_fact(&report->profile, "command"));
    FINDING(findings, "setup", NONE, "Library", "%s", profile_fact(&report->profile, "library"));
    FINDING(findings, "setup", NONE, "Ranks", "%" PRId64, total->ranks);
    FINDING(findings, "setup", NONE, "Run",
            "%s from MPI_Init to MPI_Finalize, with %s (rank %" PRId64 ") to %s (rank %" PRId64
            ") in MPI",
            seconds(sites->run_s).text, units_duration((double)total->exposed.least_ns).text,
            total->exposed.least_rank, units_duration((double)total->exposed.most_ns).text,
            total->exposed.most_rank);
    FINDING(findings, "setup", NONE, "Started", "%s", profile_fact(&report->profile, "date"));
}

bool profile_report_read(const char *path, struct profile_report *report, struct error *error)
{
    *report = (struct profile_report){0};
    if (!profile_read(path, &report->profile, error))
        return false;
    sites_build(&report->profile, &report->sites);
    say_all(report);
    return true;
}

void profile_report_release(struct profile_report *report)
{
    findings_release(&report->findings);
    sites_release(&report->sites);
    profile_release(&report->profile);
}

void profile_report_print_summary(FILE *out, const struct profile_report *report)
{
    struct pool pool = {0};
    struct findings rest = report->findings;
    findings_print_wrapped(out, "", rest.rows.at++->text);
    rest.rows.count--;
    fputc('\n', out);
    findings_print_setup(out, &rest);
    fprintf(out, "\n%9s %9s %9s %9s %9s  %-18s %s\n", "exposed", "hideable", "calls", "size",
            "compute", "call", "site");
    for (int64_t i = 0; i < report->sites.rows.count && i < LISTED_MAX; i++) {
        const struct site_result *row = &report->sites.rows.at[i];
        bool posts = row->class != SITE_BLOCKS;
        fprintf(out, "%9s %9s %9.0f %9s %9s  %-18s %s\n", seconds(row->exposed_s).text,
                posts ? seconds(row->hideable_s).text : "-", row->calls,
                isnan(row->bytes) ? "-" : units_size(row->bytes).text,
                posts ? units_duration(1e3 * row->window_us).text : "-", row->site.call,
                profile_report_site_name(&pool, &row->site));
    }
    if (report->sites.rows.count > LISTED_MAX)
        fprintf(out, "and %" PRId64 " more; see --table sites\n",
                report->sites.rows.count - LISTED_MAX);
    fputc('\n', out);
    findings_print_sentences(out, &rest, NONE);
    text_release(&pool);
}

void profile_report_print_table(FILE *out, enum table_format format,
                                const struct profile_report *report)
{
    struct table_values rows = {0};
    LIST_EACH (row, report->sites.rows) {
        const struct site *site = &row->site;
        const struct site_sums *sums = &site->sums;
        TABLE_ROW(&rows, {.text = profile_report_site_name(&rows.pool, site)}, {.text = site->call},
                  {.real = row->calls}, {.real = row->bytes}, {.real = row->window_us},
                  {.real = row->exposed_s}, {.real = row->hideable_s}, {.real = row->post_s},
                  {.real = row->completion_s}, {.real = row->exposed_percent},
                  {.text = class_names[row->class]}, {sums->ranks},
                  {.real = (double)sums->exposed.least_ns / 1e9},
                  {.real = (double)sums->exposed.most_ns / 1e9}, {sums->exposed.most_rank},
                  {sums->sized ? sums->bytes_min : NONE}, {sums->sized ? sums->bytes_max : NONE},
                  {row - report->sites.rows.at < report->sites.top}, {.text = row->operation},
                  {site->place.line}, {.text = site->place.file}, {.text = site->place.function},
                  {.text = command_for(&rows.pool, row, report->profile.totals.at->ranks)});
    }
    table_print_values(out, format,
                       "site:text call:text calls:real bytes:real window_us:real exposed_s:real "
                       "hideable_s:real post_s:real "
                       "completion_s:real exposed_percent:real kind:text ranks:count "
                       "exposed_min_s:real exposed_max_s:real "
                       "max_rank:count bytes_min:count bytes_max:count top:count collective:text "
                       "line:count file:text function:text command:text",
                       &rows);
}
