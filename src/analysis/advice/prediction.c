#include "analysis/advice/prediction.h"

#include "analysis/profile/site_cells.h"

#include <math.h>

/* The row of that variant in the cell nearest the site, or NULL. */
static const struct variant_result *row_for(const struct cell_advice *advice,
                                            const struct site_result *site, int64_t variant)
{
    const struct variant_result *nearest = NULL;
    double least = PREDICTION_REACH;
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

static struct cell_sites sites_of_cell(const struct cell_advice *advice,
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

/* A variant removes the same share of the sites' exposed time as it does of their cell's. What they
 * take beyond the cell is waiting for a late partner, and stays. */
static double saved_at(const struct cell_advice *advice, const struct variant_result *plain,
                       const struct cell_sites *sites, const struct variant *variant)
{
    const struct variant_result *row = row_for(advice, sites->largest, variant->index);
    if (!row || row->step != plain->step || plain->contended || row->contended || row->failed)
        return NAN;
    double exposed_us = plain->total_us.value - plain->comp_us,
           share = fmin(1, (plain->total_us.value - row->total_us.value) / exposed_us),
           saved_s =
               exposed_us > 0 ? share * fmin(sites->exposed_s, sites->steps * exposed_us / 1e6) : 0;
    return *variant->flags ? fmin(saved_s, sites->hideable_s) : saved_s;
}

struct prediction prediction_for(const struct variant *variant, const struct cell_advice *advice,
                                 const struct site_results *sites)
{
    struct prediction prediction = {NAN, NULL};
    double most_s = 0;
    LIST_EACH (plain, advice->rows) {
        struct cell_sites own = plain->variant->index == 0 ? sites_of_cell(advice, sites, plain)
                                                           : (struct cell_sites){0};
        double saved_s = own.largest ? saved_at(advice, plain, &own, variant) : NAN;
        if (!isnan(saved_s))
            prediction.saved_s = saved_s + (isnan(prediction.saved_s) ? 0 : prediction.saved_s);
        if (saved_s > most_s) {
            most_s = saved_s;
            prediction.site = own.largest;
        }
    }
    return prediction;
}
