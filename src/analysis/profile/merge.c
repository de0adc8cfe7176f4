#include "analysis/profile/merge.h"

#include "data/profile_sums.h"

#include <stdlib.h>
#include <sys/param.h>

void merge_start(struct merge *merge, struct profile *profile)
{
    *merge = (struct merge){.profile = profile};
    *profile = (struct profile){0};
    LIST_ADD(profile->totals)->state = PROFILE_PART;
}

void merge_release(struct merge *merge)
{
    free(merge->modules.at);
    free(merge->frames.at);
    free(merge->sites.at);
}

/* The key's position; `next` if it has none yet. */
static int64_t position_of(struct map *map, const uint64_t *numbers, size_t count, int64_t next)
{
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++)
        key = map_key(key, numbers[i]);
    int64_t *after = list_or_exit(MAP_ADD(int64_t, map, key));
    *after = *after ?: next + 1;
    return *after - 1;
}

#define POSITION_OF(list, ...) \
    position_of(&merge->list, (const uint64_t[]){__VA_ARGS__}, \
                COUNT_OF(((const uint64_t[]){__VA_ARGS__})), merge->profile->list.count)

static const char *copy(struct merge *merge, const char *text)
{
    return *text ? text_keep(&merge->profile->pool, text) : "";
}

int64_t merge_module(struct merge *merge, struct module module)
{
    int64_t position = POSITION_OF(modules, text_hash(module.path), module.named);
    if (position == merge->profile->modules.count) {
        module.path = copy(merge, module.path);
        *LIST_ADD(merge->profile->modules) = module;
    }
    return position;
}

int64_t merge_frame(struct merge *merge, struct frame frame)
{
    int64_t position = POSITION_OF(frames, frame.caller, frame.module, frame.offset,
                                   text_hash(frame.function), frame.line);
    if (position == merge->profile->frames.count) {
        frame.function = copy(merge, frame.function);
        frame.file = copy(merge, frame.file);
        *LIST_ADD(merge->profile->frames) = frame;
    }
    return position;
}

int64_t merge_site(struct merge *merge, struct site site)
{
    int64_t position =
        POSITION_OF(sites, text_hash(site.call), site.path, text_hash(site.communicator),
                    site.communicator_path, site.communicator_ranks, site.size_class);
    if (position == merge->profile->sites.count)
        *LIST_ADD(merge->profile->sites) = (struct site){
            copy(merge, site.call),
            copy(merge, site.kind),
            site.path,
            copy(merge, site.communicator),
            site.communicator_path,
            site.communicator_ranks,
            site.size_class,
            .exchange = position,
            .partner = {NONE, NONE, 0},
            .inherited_site = NONE,
        };
    return position;
}

static int64_t moved(const int64_t *positions, int64_t position)
{
    return position == NONE ? NONE : positions[position];
}

/* Returns where each of the part's frames went. */
static int64_t *add_frames(struct merge *merge, const struct profile *part)
{
    int64_t *modules = NEW(int64_t, part->modules.count),
            *frames = NEW(int64_t, part->frames.count);
    for (int64_t i = 0; i < part->modules.count; i++)
        modules[i] = merge_module(merge, part->modules.at[i]);
    for (int64_t i = 0; i < part->frames.count; i++) {
        struct frame frame = part->frames.at[i];
        frame.caller = moved(frames, frame.caller);
        frame.module = modules[frame.module];
        frames[i] = merge_frame(merge, frame);
    }
    free(modules);
    return frames;
}

static int64_t *add_sites(struct merge *merge, const struct profile *part)
{
    int64_t *frames = add_frames(merge, part), *sites = NEW(int64_t, part->sites.count);
    for (int64_t i = 0; i < part->sites.count; i++) {
        struct site site = part->sites.at[i];
        site.path = moved(frames, site.path);
        site.communicator_path = moved(frames, site.communicator_path);
        sites[i] = merge_site(merge, site);
        struct site *merged = &merge->profile->sites.at[sites[i]];
        profile_add_sums(&merged->sums, &site.sums);
        profile_add_ranks(&merged->ranks, &site.ranks);
        merged->listening_ns = profile_plus(merged->listening_ns, site.listening_ns);
        profile_join_exchanges(merge->profile, sites[i], sites[site.exchange]);
    }
    free(frames);
    return sites;
}

void merge_add(struct merge *merge, const struct profile *part)
{
    struct profile *profile = merge->profile;
    int64_t *sites = add_sites(merge, part);
    if (profile->ranks.count == 0) {
        profile->facts.count = 0;
        LIST_EACH (fact, part->facts)
            profile_add_fact(profile, fact->key, fact->value);
    }
    LIST_EACH (rank, part->ranks) {
        struct profile_rank *added = LIST_ADD(profile->ranks);
        *added = *rank;
        added->host = copy(merge, rank->host);
        added->finalize_site = moved(sites, rank->finalize_site);
        added->open_site = moved(sites, rank->open_site);
    }
    LIST_EACH (window, part->windows)
        *LIST_ADD(profile->windows) = *window;
    LIST_EACH (sample, part->samples) {
        struct call_sample *added = LIST_ADD(profile->samples);
        *added = *sample;
        added->site = sites[sample->site];
        added->held_up_site = sites[sample->held_up_site];
    }
    free(sites);
    struct profile_total *total = profile->totals.at;
    total->job_ranks = MAX(total->job_ranks, part->totals.at->job_ranks);
    total->threshold_ns = MAX(total->threshold_ns, part->totals.at->threshold_ns);
}
