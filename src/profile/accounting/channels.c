#include "profile/accounting/channels.h"

#include <stdlib.h>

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
    communicator->collective.paces->done_ns = model.made_ns;
    communicator->references = 1;
    return communicator;
}

void channels_free(struct channels *channels, struct communicator *communicator)
{
    channels->numbers -= communicator->numbers.count;
    channels->links -= communicator->links.count;
    for (struct link *link = communicator->collective.next, *next; link; link = next) {
        next = link->next;
        free(link);
    }
    free(communicator->numbers.at);
    free(communicator->links.at);
    free(communicator->sources.at);
    free(communicator->destinations.at);
    free(communicator->origins.at);
    free(communicator->targets.at);
    free(communicator);
}

struct link *channels_add_link(struct channels *channels, struct communicator *communicator,
                               int peer)
{
    struct link *link = channels->links < CHANNELS_PEERS_MAX ? malloc(sizeof *link) : NULL,
                **entry =
                    link ? MAP_ADD(struct link *, &communicator->links, (uint64_t)peer) : NULL;
    if (!entry) {
        free(link);
        return NULL;
    }
    struct pace pace = {.done_ns = communicator->made_ns};
    *link = (struct link){{pace, pace}, {TAG_ANY, TAG_ANY}, .next = communicator->collective.next};
    channels->links++;
    return *entry = communicator->collective.next = link;
}

int64_t *channels_other_count(struct channels *channels, struct communicator *communicator,
                              int peer, int tag, bool received)
{
    uint64_t key = (uint64_t)peer << 32 | (uint64_t)(uint16_t)tag << 1 | received;
    int64_t *count = MAP_FIND(int64_t, &communicator->numbers, key);
    if (!count && channels->numbers < CHANNELS_MAX &&
        (count = MAP_ADD(int64_t, &communicator->numbers, key)))
        channels->numbers++;
    return count;
}

uint64_t channels_key(const struct communicator *communicator, int peer, int tag, bool received)
{
    int sender = received ? peer : communicator->rank,
        receiver = received ? communicator->rank : peer,
        side = received && communicator->side ? 3 - communicator->side : communicator->side;
    return map_key(map_key(communicator->id, (uint64_t)sender << 32 | (uint32_t)receiver),
                   (uint64_t)side << 32 | (uint32_t)tag);
}
