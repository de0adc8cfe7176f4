#include "base/units.h"
#include "check.h"
#include "ops/layout.h"

enum { RANKS = 5 };

static int64_t counts[2][RANKS];

static struct shape shape_of(unsigned traits, int rank)
{
    return (struct shape){.traits = traits,
                          .rank = rank,
                          .ranks = RANKS,
                          .peers = RANKS,
                          .element_bytes = 4,
                          .extent_bytes = 4,
                          .any_root = rank == 0};
}

static struct layout layout_of(struct shape shape, int64_t bytes)
{
    struct layout layout = {.send.counts = counts[0], .receive.counts = counts[1]};
    CHECK(layout_compute(&shape, bytes, &layout));
    return layout;
}

static void only_a_root_has_room_for_every_rank(void)
{
    struct layout root = layout_of(shape_of(ROOT_RECEIVES | RECEIVES_EACH, 0), 8 * KIB),
                  other = layout_of(shape_of(ROOT_RECEIVES | RECEIVES_EACH, 1), 8 * KIB);
    CHECK(root.moved_bytes == 40 * KIB && root.receive_bytes > 40 * KIB &&
          root.send_bytes == 8 * KIB);
    CHECK(other.moved_bytes == 8 * KIB && other.receive_bytes <= 4 * KIB);
    CHECK(layout_of(shape_of(ROOT_SENDS | SENDS_EACH, 1), 8 * KIB).send_bytes == 0);
}

static void in_place_has_one_buffer_and_strided_twice_the_room(void)
{
    struct shape shape = shape_of(REDUCES | SENDS_EACH, 2);
    shape.in_place = true;
    CHECK(layout_of(shape, 8 * KIB).send_bytes == 0 &&
          layout_of(shape, 8 * KIB).receive_bytes > 40 * KIB);
    shape = shape_of(RECEIVES_EACH, 2);
    shape.extent_bytes = 8;
    CHECK(layout_of(shape, 8 * KIB).send_bytes == 16 * KIB &&
          layout_of(shape, 8 * KIB).moved_bytes == 40 * KIB);
}

static void uneven_counts_agree_between_sender_and_receiver(void)
{
    int64_t sent[RANKS][RANKS], received[RANKS][RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        struct shape shape = shape_of(SENDS_EACH | RECEIVES_EACH | VECTOR, rank);
        shape.uneven = true;
        layout_of(shape, 400);
        memcpy(sent[rank], counts[0], sizeof counts[0]);
        memcpy(received[rank], counts[1], sizeof counts[1]);
    }
    CHECK(sent[0][0] == 50 && sent[0][1] == 150);
    for (int from = 0; from < RANKS; from++)
        for (int to = 0; to < RANKS; to++)
            CHECK(sent[from][to] == received[to][from]);
}

static void all_ranks_turn_to_large_counts_at_the_same_size(void)
{
    for (int rank = 0; rank < 2; rank++) {
        CHECK(!layout_of(shape_of(ROOT_RECEIVES | RECEIVES_EACH, rank), 1600 * MIB).large);
        CHECK(layout_of(shape_of(ROOT_RECEIVES | RECEIVES_EACH, rank), 1700 * MIB).large);
        CHECK(layout_of(shape_of(SENDS_EACH | BYTE_OFFSETS, rank), 500 * MIB).large);
    }
    struct shape shape = shape_of(RECEIVES_EACH, 0);
    CHECK(!layout_compute(&shape, INT64_MAX / 2, &(struct layout){0}));
}

static void some_ranks_receive_nothing(void)
{
    struct shape first = shape_of(REDUCES | PREFIX | EXCLUSIVE, 0),
                 root = shape_of(ROOT_SENDS | ONE_BUFFER, 0);
    CHECK(!layout_receives(&first, 0) && layout_sends(&first, 0));
    CHECK(!layout_receives(&root, 0) && layout_receives(&root, 1) && !layout_sends(&root, 1));
}

int main(void)
{
    RUN(only_a_root_has_room_for_every_rank);
    RUN(in_place_has_one_buffer_and_strided_twice_the_room);
    RUN(uneven_counts_agree_between_sender_and_receiver);
    RUN(all_ranks_turn_to_large_counts_at_the_same_size);
    RUN(some_ranks_receive_nothing);
    return check_done();
}
