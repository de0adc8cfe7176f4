#include "analysis/profile/exchanges.h"

#include <math.h>

static void add_site(struct exchange_result *exchange, const struct site_result *site)
{
    exchange->largest = exchange->largest ?: site;
    if (!exchange->second && !text_equal(site->site.call, exchange->largest->site.call))
        exchange->second = site;
    exchange->sites++;
    exchange->exposed_percent += site->exposed_percent;
    double passable = site->percent[WAIT_BUSY] + site->percent[WAIT_TRANSFER],
           inherited = fmin(site->inherited_percent, site->percent[WAIT_LATE]);
    exchange->inherited_percent += inherited;
    exchange->passed_on_percent += site->passed_on_percent;
    exchange->root_percent[WAIT_LATE] -= inherited;
    for (int cause = 0; cause < WAIT_CAUSES; cause++) {
        bool passes = passable > 0 && (cause == WAIT_BUSY || cause == WAIT_TRANSFER);
        exchange->percent[cause] += site->percent[cause];
        exchange->root_percent[cause] +=
            site->percent[cause] * (1 + (passes ? site->passed_on_percent / passable : 0));
        if (!exchange->most[cause] || site->percent[cause] > exchange->most[cause]->percent[cause])
            exchange->most[cause] = site;
    }
}

void exchanges_build(const struct site_results *sites, struct exchange_results *results)
{
    *results = (struct exchange_results){0};
    LIST_EACH (site, sites->rows) {
        while (results->rows.count < site->exchange)
            LIST_ADD(results->rows);
        add_site(&results->rows.at[site->exchange - 1], site);
    }
    LIST_EACH (row, results->rows) {
        results->top += sites_is_top(results->top, row->exposed_percent, sites->exposed_percent);
        for (int cause = 0; cause < WAIT_CAUSES; cause++) {
            results->percent[cause] += row->percent[cause];
            results->root_percent[cause] += row->root_percent[cause];
        }
    }
    results->cause = wait_cause_largest(results->root_percent);
    LIST_EACH (row, results->rows)
        if (!results->main ||
            row->root_percent[results->cause] > results->main->root_percent[results->cause])
            results->main = row;
}
