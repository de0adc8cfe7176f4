#include "analysis/profile/load.h"

#include "analysis/profile/causes.h"
#include "analysis/profile/merge.h"
#include "data/profile_parts.h"
#include "data/profile_sums.h"

#include <inttypes.h>
#include <stdlib.h>

/* A node may replace its files, or merge them all, between their listing and their reading. */
enum { READING_TRIES = 3 };

static bool is_in_state(const struct profile *profile, const char *state)
{
    return text_equal(profile->totals.at->state, state);
}

static bool add_part(struct merge *merge, const struct profile *part, const char *path,
                     struct error *error)
{
    if (!is_in_state(part, PROFILE_PART))
        return error_usage(error, "%s is the profile of a whole job. Report on it by itself.",
                           path);
    if (merge->profile->facts.count &&
        !text_equal(profile_fact(part, "job"), profile_fact(merge->profile, "job")))
        return error_usage(error, "%s is from another job. Give only the profiles of one.", path);
    merge_add(merge, part);
    return true;
}

static bool add_nodes(struct merge *merge, const struct words *nodes, struct error *error)
{
    bool ok = true;
    for (int64_t i = 0; ok && i < nodes->list.count; i++) {
        struct profile part;
        ok = profile_parts_read(nodes->list.at[i], &part, error) &&
             add_part(merge, &part, nodes->list.at[i], error);
        profile_release(&part);
    }
    return ok;
}

static int by_index(const void *left, const void *right)
{
    return ORDER(((const struct profile_rank *)left)->index,
                 ((const struct profile_rank *)right)->index);
}

static bool finish_merging(struct profile *profile, struct error *error)
{
    struct profile_rank *ranks = profile->ranks.at;
    if (!ranks)
        return error_set(error, "there is no profile yet, as no rank had left MPI_Init. Let the "
                                "program run for some seconds.");
    LIST_SORT(profile->ranks, by_index);
    for (int64_t i = 1; i < profile->ranks.count; i++)
        if (ranks[i].index == ranks[i - 1].index)
            return error_set(error,
                             "rank %" PRId64 " is in two parts of the profile. Give each file "
                             "once, and remove any part that an earlier job has left.",
                             ranks[i].index);
    profile_count_ranks(profile);
    return true;
}

bool load_nodes(const struct words *nodes, struct profile *profile, struct error *error)
{
    struct merge merge;
    merge_start(&merge, profile);
    bool ok = add_nodes(&merge, nodes, error) && finish_merging(profile, error);
    merge_release(&merge);
    return ok;
}

static bool add_folder(struct merge *merge, const char *path, struct profile *named,
                       struct error *error)
{
    struct words nodes = {0};
    const char *folder = profile_parts_folder(&named->pool, path, named);
    profile_parts_list(folder, &named->pool, &nodes);
    bool ok = nodes.list.count
                  ? add_nodes(merge, &nodes, error)
                  : error_set(error,
                              "%s is from a job that did not end by itself, and its figures are in "
                              "%s, which is missing or empty. Keep the two together.",
                              path, folder);
    free(nodes.list.at);
    return ok;
}

static bool load_once(const char *const *paths, int64_t count, struct profile *profile,
                      bool *moving, struct error *error)
{
    struct merge merge;
    merge_start(&merge, profile);
    bool ok = true;
    for (int64_t i = 0; ok && i < count; i++) {
        struct profile file;
        ok = profile_read(paths[i], &file, error);
        if (ok && is_in_state(&file, PROFILE_RUNNING)) {
            *moving = true;
            ok = add_folder(&merge, paths[i], &file, error);
        } else if (ok && count == 1 && !is_in_state(&file, PROFILE_PART)) {
            struct profile empty = *profile;
            *profile = file;
            file = empty;
        } else {
            ok = ok && add_part(&merge, &file, paths[i], error);
        }
        profile_release(&file);
    }
    merge_release(&merge);
    return ok;
}

bool load_profile(const char *const *paths, int64_t count, struct profile *profile,
                  struct error *error)
{
    for (int tries = 1;; tries++) {
        bool moving = false;
        if (load_once(paths, count, profile, &moving, error))
            break;
        if (!moving || tries == READING_TRIES)
            return false;
        profile_release(profile);
    }
    if (!is_in_state(profile, PROFILE_PART))
        return true;
    if (!finish_merging(profile, error))
        return false;
    causes_find(profile);
    return true;
}
