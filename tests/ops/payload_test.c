/* Three ranks in one process, with the collectives done by hand. */
#include "check.h"
#include "ops/payload.h"

#include <sys/param.h>

/* A block is longer than the tile that it repeats. */
enum { RANKS = 3, COUNT = 5000 };

static struct rank {
    struct shape shape;
    struct layout layout;
    int64_t counts[2][RANKS];
    int send[RANKS * COUNT], receive[RANKS * COUNT + 2048];
    struct payload payload;
} ranks[RANKS];

static void fill(unsigned traits, enum reduction reduction)
{
    for (int i = 0; i < RANKS; i++) {
        struct rank *rank = &ranks[i];
        rank->shape =
            (struct shape){traits, i, RANKS, RANKS, .element_bytes = 4, .extent_bytes = 4};
        rank->layout =
            (struct layout){.send.counts = rank->counts[0], .receive.counts = rank->counts[1]};
        layout_compute(&rank->shape, sizeof(int[COUNT]), &rank->layout);
        rank->payload = (struct payload){
            &rank->shape,       &rank->layout,        DATATYPE_INT, reduction, 0, 0,
            (char *)rank->send, (char *)rank->receive};
        payload_fill(rank->payload);
    }
}

/* What rank 0 gets in an all-to-all, if each rank takes its block number `block`. */
static int64_t first_wrong_in_alltoall(size_t block, int shift_ranks)
{
    fill(SENDS_EACH | RECEIVES_EACH, REDUCTION_SUM);
    for (size_t from = 0; from < RANKS; from++)
        memcpy(ranks[0].receive + from * COUNT,
               ranks[(from + shift_ranks) % RANKS].send + block * COUNT, sizeof(int[COUNT]));
    return payload_first_wrong(ranks[0].payload);
}

static void data_must_come_from_the_right_block_of_the_right_rank(void)
{
    CHECK(first_wrong_in_alltoall(1, 0) != NONE && first_wrong_in_alltoall(0, 1) != NONE);
    CHECK(first_wrong_in_alltoall(0, 0) == NONE);
    CHECK(payload_first_wrong(ranks[1].payload) == 0); /* nothing has arrived there */
    ranks[0].payload.comm = 1;
    CHECK(payload_first_wrong(ranks[0].payload) != NONE);
    /* What an earlier transfer left does not pass for the next. */
    first_wrong_in_alltoall(0, 0);
    payload_fill(ranks[0].payload);
    CHECK(payload_first_wrong(ranks[0].payload) == 0);
}

static void the_first_wrong_byte_is_named_and_moved_data_is_wrong(void)
{
    first_wrong_in_alltoall(0, 0);
    ranks[0].payload.receive[59999] ^= 1;
    CHECK(payload_first_wrong(ranks[0].payload) == 59999);
    first_wrong_in_alltoall(0, 0);
    memcpy(ranks[0].receive + 4096, ranks[0].receive, sizeof(int[100]));
    CHECK(payload_first_wrong(ranks[0].payload) != NONE);
}

/* Whether the last rank accepts the reduction over the first `inputs` ranks. */
static bool accepts(unsigned traits, enum reduction reduction, int inputs)
{
    fill(traits, reduction);
    for (int i = 0; i < COUNT; i++) {
        int a = ranks[0].send[i];
        for (int from = 1; from < inputs; from++) {
            int b = ranks[from].send[i];
            a = (int[]){a + b, a * b, MIN(a, b), MAX(a, b), a & b, a | b, a ^ b}[reduction];
        }
        ranks[RANKS - 1].receive[i] = a;
    }
    return payload_first_wrong(ranks[RANKS - 1].payload) == NONE;
}

static void every_reduction_is_known_in_advance_and_misses_no_rank(void)
{
    for (enum reduction reduction = REDUCTION_SUM; reduction <= REDUCTION_BXOR; reduction++) {
        CHECK(accepts(REDUCES, reduction, RANKS));
        CHECK(accepts(REDUCES | PREFIX | EXCLUSIVE, reduction, RANKS - 1));
        /* The least and the greatest need not be the last rank's. */
        CHECK(reduction == REDUCTION_MIN || reduction == REDUCTION_MAX ||
              !accepts(REDUCES, reduction, RANKS - 1));
    }
}

int main(void)
{
    RUN(data_must_come_from_the_right_block_of_the_right_rank);
    RUN(the_first_wrong_byte_is_named_and_moved_data_is_wrong);
    RUN(every_reduction_is_known_in_advance_and_misses_no_rank);
    return check_done();
}
