#include "analysis/profile/site_groups.h"

#include "base/map.h"
#include "data/profile_sums.h"

#include <math.h>
#include <stdlib.h>

struct exchange_total {
    double percent;
    int64_t first, number;
};

static int by_total(const void *left, const void *right)
{
    const struct exchange_total *a = *(void *const *)left, *b = *(void *const *)right;
    return ORDER(b->percent, a->percent) ?: ORDER(a->first, b->first);
}

/* Numbers the rows' exchanges, as the profile has them joined, by their exposed time. Returns the
 * numbers. */
static int64_t *number_exchanges(struct profile *profile, const struct site_results *results)
{
    struct exchange_total *totals = NEW(struct exchange_total, profile->sites.count);
    int64_t *numbers = NEW(int64_t, results->rows.count);
    LIST(void *) order = {0};
    LIST_EACH (row, results->rows) {
        struct exchange_total *total = &totals[profile_exchange_of(profile, row->first_site)];
        if (!total->first) {
            *LIST_ADD(order) = total;
            total->first = order.count;
        }
        total->percent += row->exposed_percent;
    }
    LIST_SORT(order, by_total);
    LIST_EACH (total, order)
        ((struct exchange_total *)*total)->number = total - order.at + 1;
    LIST_EACH (row, results->rows)
        numbers[row - results->rows.at] =
            totals[profile_exchange_of(profile, row->first_site)].number;
    free(order.at);
    free(totals);
    return numbers;
}

/* To a reader, the sizes of one call are one thing, and so are the messages at one place. */
static void join_by_place(struct profile *profile, const struct site_results *results)
{
    struct map places = {0};
    LIST_EACH (row, results->rows) {
        uint64_t key = map_key(
            map_key(text_hash(row->name), text_hash(row->communicator)),
            TEXT_MATCHES(row->site.call, "*send*", "*recv*") ? 0 : text_hash(row->site.call));
        int64_t *after = list_or_exit(MAP_ADD(int64_t, &places, key));
        *after = *after ?: row->first_site + 1;
        profile_join_exchanges(profile, row->first_site, *after - 1);
    }
    free(places.at);
}

void site_groups_number(struct profile *profile, struct site_results *sites)
{
    int64_t *exchanges = number_exchanges(profile, sites);
    join_by_place(profile, sites);
    int64_t *groups = number_exchanges(profile, sites);
    for (int64_t i = 0; i < sites->rows.count; i++) {
        sites->rows.at[i].exchange = exchanges[i];
        sites->rows.at[i].group = groups[i];
    }
    free(exchanges);
    free(groups);
}

static void add_site(struct site_group *group, const struct site_result *site)
{
    group->largest = group->largest ?: site;
    if (!group->second && !text_equal(site->site.call, group->largest->site.call))
        group->second = site;
    group->exposed_percent += site->exposed_percent;
    double passable = site->percent[WAIT_BUSY] + site->percent[WAIT_TRANSFER],
           inherited = fmin(site->inherited_percent, site->percent[WAIT_LATE]);
    group->inherited_percent += inherited;
    group->passed_on_percent += site->passed_on_percent;
    group->root_percent[WAIT_LATE] -= inherited;
    for (int cause = 0; cause < WAIT_CAUSES; cause++) {
        bool passes = passable > 0 && (cause == WAIT_BUSY || cause == WAIT_TRANSFER);
        group->percent[cause] += site->percent[cause];
        group->root_percent[cause] +=
            site->percent[cause] * (1 + (passes ? site->passed_on_percent / passable : 0));
        if (!group->most[cause] || site->percent[cause] > group->most[cause]->percent[cause])
            group->most[cause] = site;
    }
}

void site_groups_build(const struct site_results *sites, struct site_groups *results)
{
    *results = (struct site_groups){0};
    LIST_EACH (site, sites->rows) {
        while (results->rows.count < site->group)
            LIST_ADD(results->rows);
        add_site(&results->rows.at[site->group - 1], site);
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
