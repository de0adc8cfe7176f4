#include "analysis/prediction.h"

#include "analysis/profile/site_cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A cell speaks for sites within this factor. Its own compute may have drifted from what was asked.
 */
#define REACH 3

/* A prediction can be half too low, so a program is timed from half of a worthwhile gain on. */
#define TIMED_FROM_PERCENT (STEP_WORTHWHILE_PERCENT / 2)

/* The row of that variant in the cell nearest the site, or NULL. */
static const struct variant_result *row_for(const struct advice *advice,
                                            const struct site_result *site, int64_t variant)
{
    const struct variant_result *nearest = NULL;
    double least = REACH;
    LIST_EACH (row, advice->rows) {
        double distance = site_cells_distance(site, row->collective, row->bytes, row->comp_us);
        if (row->variant->index == variant && row->blocking == (site->class == SITE_BLOCKS) &&
            distance < least) {
            nearest = row;
            least = distance;
        }
    }
    return nearest;
}

/* What the sites that one cell stands for add up to, on the mean rank. */
struct cell_sites {
    double steps, exposed_s, hideable_s;
    const struct site_result *largest;
};

static struct cell_sites sites_of_cell(const struct advice *advice,
                                       const struct site_results *sites,
                                       const struct variant_result *plain)
{
    struct cell_sites sum = {0};
    LIST_EACH (site, sites->rows) {
        if (row_for(advice, site, 0) != plain)
            continue;
        sum.steps += site->rank_share * site->calls / (site->is_half_of_exchange ? 2 : 1);
        sum.exposed_s += site->rank_share * site->exposed_s;
        sum.hideable_s += site->rank_share * (site->hideable_s + site->post_s);
        sum.largest = sum.largest ?: site;
    }
    return sum;
}

/* The variable that chooses an algorithm names its collective. In another's cell it makes only
 * noise. */
static bool can_change(const struct variant *variant, const char *collective)
{
    return !strcasestr(variant->variables, "_algorithm=") ||
           strcasestr(variant->variables, collective + (*collective == 'i'));
}

/* A variant removes the same share of the sites' exposed time as it does of their cell's. What they
 * take beyond the cell is waiting for a late partner, and stays. */
static double saved_at(const struct advice *advice, const struct variant_result *plain,
                       const struct cell_sites *sites, const struct prediction *prediction)
{
    const struct variant_result *row = row_for(advice, sites->largest, prediction->variant->index);
    if (!row || row->step != plain->step || plain->contended ||
        !can_change(prediction->variant, plain->collective))
        return 0;
    if (row->contended || row->failed)
        return NAN;
    double exposed_us = plain->total_us.value - plain->comp_us,
           share = fmin(1, (plain->total_us.value - row->total_us.value) / exposed_us),
           saved_s =
               exposed_us > 0 ? share * fmin(sites->exposed_s, sites->steps * exposed_us / 1e6) : 0;
    return prediction->changes_code ? fmin(saved_s, sites->hideable_s) : saved_s;
}

static void predict(struct prediction *prediction, const struct advice *advice,
                    const struct site_results *sites)
{
    double most_s = 0;
    LIST_EACH (plain, advice->rows) {
        struct cell_sites own = plain->variant->index == 0 ? sites_of_cell(advice, sites, plain)
                                                           : (struct cell_sites){0};
        double saved_s = own.largest ? saved_at(advice, plain, &own, prediction) : 0;
        prediction->predicted_s += saved_s;
        if (saved_s > most_s) {
            most_s = saved_s;
            prediction->site = own.largest;
        }
    }
}

static void measure(struct prediction *prediction, const struct advice_file *tried,
                    const double *run_s)
{
    double plain[ADVICE_PASSES_MAX] = {0}, own[ADVICE_PASSES_MAX] = {0}, saved[ADVICE_PASSES_MAX],
           plain_s = 0;
    for (int64_t i = 0; i < tried->launches.count; i++) {
        const struct launch *launch = &tried->launches.at[i];
        bool is_own = launch->variant == prediction->variant->index;
        prediction->failed |= is_own && *launch->failure;
        if (text_equal(launch->stage, STAGE_PROGRAM) && (is_own || launch->variant == 0))
            (is_own ? own : plain)[launch->pass] = run_s[i];
    }
    for (int pass = 0; pass < ADVICE_PASSES_MAX; pass++)
        if (plain[pass] > 0 && own[pass] > 0) {
            saved[prediction->runs++] = plain[pass] - own[pass];
            plain_s += plain[pass];
        }
    struct estimate s = prediction->measured_s = stats_mean(saved, prediction->runs);
    double scale = 100 * (double)prediction->runs / plain_s;
    prediction->measured_percent =
        (struct estimate){scale * s.value, scale * s.low, scale * s.high};
}

static int by_prediction(const void *left, const void *right)
{
    const struct prediction *a = left, *b = right;
    return ORDER(fmax(b->predicted_s, -INFINITY), fmax(a->predicted_s, -INFINITY))
               ?: ORDER(a->variant, b->variant);
}

void predictions_build(const struct advice_file *tried, const struct advice *advice,
                       const struct site_results *sites, int64_t reductions, const double *run_s,
                       struct predictions *predictions)
{
    *predictions = (struct predictions){0};
    for (int64_t i = 1; i < tried->variants.count; i++) {
        struct prediction *row = LIST_ADD(predictions->rows);
        *row = (struct prediction){&tried->variants.at[i],
                                   .changes_code = *tried->variants.at[i].flags,
                                   .risk = safety_risk(&tried->variants.at[i], reductions)};
        predict(row, advice, sites);
        measure(row, tried, run_s);
    }
    if (predictions->rows.at)
        qsort(predictions->rows.at, (size_t)predictions->rows.count, sizeof(struct prediction),
              by_prediction);
    struct prediction *best = NULL;
    LIST_EACH (row, predictions->rows)
        if (!row->failed && row->risk != RISK_WRONG_RESULT && row->measured_s.low > 0 &&
            row->measured_percent.value >= STEP_WORTHWHILE_PERCENT &&
            (!best || row->measured_s.value > best->measured_s.value))
            best = row;
    if (best)
        best->chosen = true;
}

bool predictions_worth_timing(const struct prediction *prediction, const struct site_results *sites)
{
    return !prediction->failed && prediction->risk != RISK_WRONG_RESULT &&
           100 * prediction->predicted_s >= TIMED_FROM_PERCENT * sites->run_s;
}
