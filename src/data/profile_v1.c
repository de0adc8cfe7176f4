#include "data/profile_v1.h"

#include "data/profile_sums.h"

struct old_place {
    const char *module;
    struct frame frame;
};

struct old_site {
    struct site site;
    struct old_place place, caller; /* the second is in the program, if the first is not */
};

struct old_profile {
    LIST(struct fact) facts;
    LIST(struct old_site) sites;
    LIST(struct profile_total) totals;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name takes none. */
#define PLACE(prefix, member) \
    FIELD_AS(prefix "module", old_site, TEXT, member.module), \
        FIELD_AS(prefix "offset", old_site, COUNT, member.frame.offset), \
        FIELD_AS(prefix "function", old_site, TEXT, member.frame.function), \
        FIELD_AS(prefix "file", old_site, TEXT, member.frame.file), \
        FIELD_AS(prefix "line", old_site, OPTIONAL, member.frame.line)
#define SPREAD(record, member) \
    FIELD_AS("least_ns", record, COUNT, member.least_ns), \
        FIELD_AS("least_rank", record, COUNT, member.least_rank), \
        FIELD_AS("most_ns", record, COUNT, member.most_ns), \
        FIELD_AS("most_rank", record, COUNT, member.most_rank)
/* NOLINTEND(bugprone-macro-parentheses) */
#define SUM(member) FIELD_AS(#member, old_site, COUNT, site.sums.member)

static const struct field fact_fields[] = {
    FIELD(fact, TEXT, key),
    FIELD(fact, TEXT, value),
    {0},
};

static const struct field old_site_fields[] = {
    FIELD_AS("call", old_site, TEXT, site.call),
    FIELD_AS("kind", old_site, TEXT, site.kind),
    PLACE("", place),
    PLACE("caller_", caller),
    FIELD_AS("ranks", old_site, COUNT, site.ranks.count),
    SUM(calls),
    SUM(sized),
    SUM(bytes),
    SUM(bytes_min),
    SUM(bytes_max),
    SUM(post_ns),
    SUM(completion_ns),
    SUM(completed),
    SUM(window_ns),
    SUM(hideable_ns),
    SPREAD(old_site, site.ranks.exposed),
    {0},
};

static const struct field profile_total_fields[] = {
    FIELD(profile_total, COUNT, ranks),
    FIELD(profile_total, COUNT, run_ns),
    SPREAD(profile_total, exposed),
    FIELD(profile_total, TEXT, state),
    {0},
};

static const char *site_fault(const void *document, const void *record)
{
    (void)document;
    const struct site *site = &((const struct old_site *)record)->site;
    return site->ranks.count == 0 || site->sums.calls == 0 ? "has no calls" : NULL;
}

static const char *total_fault(const void *document, const void *record)
{
    (void)document;
    const struct profile_total *total = record;
    return total->ranks == 0 || total->run_ns == 0       ? "has no ranks, or no time"
           : !text_equal(total->state, PROFILE_COMPLETE) ? "does not end in 'complete'"
                                                         : NULL;
}

static const struct record_type types[] = {
    RECORD_TYPE("fact", old_profile, facts, fact, 256, NULL),
    RECORD_TYPE("site", old_profile, sites, old_site, 4096, site_fault),
    RECORD_TYPE("total", old_profile, totals, profile_total, 1, total_fault),
    {0},
};

/* Returns the frame, or `caller` where there is no such place. */
static int64_t add_frame(struct profile *profile, struct old_place place, int64_t caller)
{
    if (!*place.module)
        return caller;
    place.frame.caller = caller;
    place.frame.module = profile->modules.count;
    *LIST_ADD(profile->modules) = (struct module){place.module, .own = caller == NONE, .named = 1};
    *LIST_ADD(profile->frames) = place.frame;
    return profile->frames.count - 1;
}

static void add_site(struct profile *profile, const struct old_site *old)
{
    struct site site = old->site;
    site.path = add_frame(profile, old->place, add_frame(profile, old->caller, NONE));
    site.communicator = "";
    site.communicator_path = site.size_class = site.inherited_site = NONE;
    site.exchange = profile->sites.count;
    site.partner = (struct partner){NONE, NONE, 0};
    site.sums.causes.unknown_ns = profile_exposed_ns(&site.sums);
    *LIST_ADD(profile->sites) = site;
}

bool profile_v1_read(const char *path, const char *what_to_do, struct profile *profile,
                     struct error *error)
{
    const struct record_format format = {"profile", 1, what_to_do, types, NULL};
    struct old_profile old = {0};
    bool ok = record_read(&format, path, &old, &profile->pool, &(struct record_source){0}, error);
    if (ok) {
        LIST_EACH (fact, old.facts)
            *LIST_ADD(profile->facts) = *fact;
        LIST_EACH (site, old.sites)
            add_site(profile, site);
        old.totals.at->job_ranks = old.totals.at->ranks;
        *LIST_ADD(profile->totals) = *old.totals.at;
    }
    record_release(&format, &old, &(struct pool){0});
    return ok;
}
