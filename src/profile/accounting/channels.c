#include "profile/accounting/channels.h"

#include <stdlib.h>

/* A program may give every step a new tag, so tags that are this far apart share a count. A prime,
 * since programs space their tags by round numbers. */
#define TAGS 1021

struct communicator *channels_open(struct channels *channels, struct communicator model)
{
    int64_t *made = MAP_ADD(int64_t, &channels->made, model.id);
    struct communicator *communicator = made ? malloc(sizeof *communicator) : NULL;
    if (!communicator)
        return NULL;
    *communicator = model;
    communicator->id = map_key(model.id, (uint64_t)(*made)++);
    communicator->label = random_mix(
        map_key(map_key((uint64_t)model.name, (uint64_t)model.path), (uint64_t)model.ranks));
    communicator->references = 1;
    return communicator;
}

void channels_close(struct channels *channels, struct communicator *communicator)
{
    if (!communicator || --communicator->references > 0)
        return;
    channels->numbers -= communicator->numbers.count;
    channels->links -= communicator->links.count;
    free(communicator->numbers.at);
    free(communicator->links.at);
    free(communicator->sources.at);
    free(communicator->destinations.at);
    free(communicator->origins.at);
    free(communicator->targets.at);
    free(communicator);
}

static inline void *entry(struct map *map, uint64_t key, size_t size, int64_t *used, int64_t most)
{
    void *value = map_find(map, key, size);
    if (!value && *used < most && (value = map_add(map, key, size)))
        ++*used;
    return value;
}

int64_t *channels_count(struct channels *channels, struct communicator *communicator, int peer,
                        int tag, bool received)
{
    uint64_t key = (uint64_t)peer << 32 | (uint64_t)(uint16_t)(tag % TAGS) << 1 | received;
    return entry(&communicator->numbers, key, sizeof(int64_t), &channels->numbers, CHANNELS_MAX);
}

struct link *channels_link(struct channels *channels, struct communicator *communicator, int peer)
{
    return entry(&communicator->links, (uint64_t)peer, sizeof(struct link), &channels->links,
                 CHANNELS_PEERS_MAX);
}

uint64_t channels_key(const struct communicator *communicator, int peer, int tag, bool received)
{
    int sender = received ? peer : communicator->rank,
        receiver = received ? communicator->rank : peer,
        side = received && communicator->side ? 3 - communicator->side : communicator->side;
    return map_key(map_key(communicator->id, (uint64_t)sender << 32 | (uint32_t)receiver),
                   (uint64_t)side << 32 | (uint32_t)tag);
}
