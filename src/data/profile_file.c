#include "data/profile_file.h"

#include <sys/param.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name takes none. */
#define SOURCE(prefix, member) \
    FIELD_AS(prefix "module", site, TEXT, member.module), \
        FIELD_AS(prefix "offset", site, COUNT, member.offset), \
        FIELD_AS(prefix "function", site, TEXT, member.function), \
        FIELD_AS(prefix "file", site, TEXT, member.file), \
        FIELD_AS(prefix "line", site, OPTIONAL, member.line)
#define SPREAD(record, member) \
    FIELD_AS("least_ns", record, COUNT, member.least_ns), \
        FIELD_AS("least_rank", record, COUNT, member.least_rank), \
        FIELD_AS("most_ns", record, COUNT, member.most_ns), \
        FIELD_AS("most_rank", record, COUNT, member.most_rank)
/* NOLINTEND(bugprone-macro-parentheses) */
#define SUM(member) FIELD_AS(#member, site, COUNT, sums.member)

static const struct field fact_fields[] = {
    FIELD(fact, TEXT, key),
    FIELD(fact, TEXT, value),
    {0},
};

static const struct field site_fields[] = {
    FIELD(site, TEXT, call),
    FIELD(site, TEXT, kind),
    SOURCE("", place),
    SOURCE("caller_", caller),
    SUM(ranks),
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
    SPREAD(site, sums.exposed),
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
    const struct site *site = record;
    return site->sums.ranks == 0 || site->sums.calls == 0 ? "has no calls" : NULL;
}

static const char *total_fault(const void *document, const void *record)
{
    (void)document;
    const struct profile_total *total = record;
    return total->ranks == 0 || total->run_ns == 0 ? "has no ranks, or no time"
           : !text_equal(total->state, "complete") ? "does not end in 'complete'"
                                                   : NULL;
}

static const struct record_type types[] = {
    RECORD_TYPE("fact", profile, facts, fact, 256, NULL),
    RECORD_TYPE("site", profile, sites, site, PROFILE_SITES_MAX, site_fault),
    RECORD_TYPE("total", profile, totals, profile_total, 1, total_fault),
    {0},
};

const struct record_format profile_format = {
    .name = "profile",
    .version = 1,
    .next_step = "Give a NAME_profile.dat as bench_nbc_profile wrote it.",
    .types = types,
};

bool profile_read(const char *path, struct profile *profile, struct error *error)
{
    *profile = (struct profile){0};
    return record_read(&profile_format, path, profile, &profile->pool, &(struct record_source){0},
                       error);
}

void profile_release(struct profile *profile)
{
    record_release(&profile_format, profile, &profile->pool);
}

const char *profile_fact(const struct profile *profile, const char *key)
{
    LIST_EACH (fact, profile->facts)
        if (text_equal(fact->key, key))
            return fact->value;
    return "";
}

void profile_widen(struct spread *spread, const struct spread *more)
{
    if (more->least_ns < spread->least_ns) {
        spread->least_ns = more->least_ns;
        spread->least_rank = more->least_rank;
    }
    if (more->most_ns > spread->most_ns) {
        spread->most_ns = more->most_ns;
        spread->most_rank = more->most_rank;
    }
}

void profile_add_sums(struct site_sums *sums, const struct site_sums *more, bool same_ranks)
{
    if (sums->calls == 0) {
        *sums = *more;
        return;
    }
    if (more->sized)
        sums->bytes_min = sums->sized ? MIN(sums->bytes_min, more->bytes_min) : more->bytes_min;
    sums->bytes_max = MAX(sums->bytes_max, more->bytes_max);
#define ADD(member) sums->member = MIN(sums->member + more->member, RECORD_NUMBER_MAX)
    ADD(calls);
    ADD(sized);
    ADD(bytes);
    ADD(post_ns);
    ADD(completion_ns);
    ADD(completed);
    ADD(window_ns);
    ADD(hideable_ns);
    if (same_ranks) {
        sums->ranks = MAX(sums->ranks, more->ranks);
        ADD(exposed.least_ns);
        ADD(exposed.most_ns);
    } else {
        ADD(ranks);
        profile_widen(&sums->exposed, &more->exposed);
    }
}
