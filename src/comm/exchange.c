#include "comm/exchange.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

static void make_communicators(struct exchange *exchange)
{
    struct shape *shape = &exchange->shape;
    int extents[GRID_DIMENSIONS_MAX] = {0}, periodic[GRID_DIMENSIONS_MAX],
        axes = (int)exchange->settings->grid_dimensions;
    if (shape->traits & NEIGHBOURS) {
        MPI_Dims_create(shape->ranks, axes, extents);
        /* Along an axis of one rank, a rank would only talk to itself. */
        while (axes > 1 && extents[axes - 1] == 1)
            axes--;
        for (int axis = 0; axis < axes; axis++)
            periodic[axis] = 1;
        MPI_Cart_create(MPI_COMM_WORLD, axes, extents, periodic, 0, exchange->comms);
        for (int axis = 0, *pair = exchange->neighbours; axis < axes; axis++, pair += 2)
            MPI_Cart_shift(exchange->comms[0], axis, 1, &pair[0], &pair[1]);
        shape->neighbours = exchange->neighbours;
        shape->peers = 2 * axes;
    } else {
        MPI_Comm_dup(MPI_COMM_WORLD, exchange->comms);
    }
    for (int lane = 1; lane < exchange->lanes; lane++)
        MPI_Comm_dup(exchange->comms[0], &exchange->comms[lane]);
}

static void make_types(struct exchange *exchange)
{
    const MPI_Datatype types[] = {MPI_DATATYPE_NULL, MPI_BYTE, MPI_INT, MPI_FLOAT, MPI_DOUBLE};
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR, MPI_BXOR};
    struct call *call = &exchange->call;
    call->type = types[collective_datatype(exchange->collective, exchange->settings)];
    call->op = ops[exchange->settings->reduction];
    int size;
    MPI_Type_size(call->type, &size);
    call->extent = exchange->settings->strided ? 2 * size : size;
    if (exchange->settings->strided) {
        MPI_Type_create_resized(call->type, 0, call->extent, &call->type);
        MPI_Type_commit(&call->type);
    }
    exchange->shape.element_bytes = size;
    exchange->shape.extent_bytes = call->extent;
}

static void make_arrays(struct exchange *exchange)
{
    struct call *call = &exchange->call;
    int64_t peers = call->peers = exchange->shape.peers;
    call->neighbours = exchange->neighbours;
    call->types = NEW(MPI_Datatype, peers);
    for (int peer = 0; peer < peers; peer++)
        call->types[peer] = call->type;
    exchange->layout.send.counts = NEW(int64_t, 2 * peers);
    exchange->layout.receive.counts = exchange->layout.send.counts + peers;
    int *narrow = NEW(int, 4 * peers);
    MPI_Count *counts = NEW(MPI_Count, 2 * peers);
    MPI_Aint *offsets = NEW(MPI_Aint, 2 * peers);
    call->narrow = (__typeof__(call->narrow)){0, narrow, narrow + peers, narrow + 2 * peers,
                                              narrow + 3 * peers};
    call->wide = (__typeof__(call->wide)){0, counts, counts + peers, offsets, offsets + peers};
    exchange->requests_per_lane = exchange->shape.traits & POINT_TO_POINT ? 2 * call->peers : 1;
    exchange->request_count = exchange->lanes * exchange->requests_per_lane;
    exchange->requests = NEW(MPI_Request, exchange->request_count);
}

void exchange_open(struct exchange *exchange, const struct world *world,
                   const struct collective *collective, const struct settings *settings,
                   struct arena *arena)
{
    *exchange = (struct exchange){
        .world = world,
        .collective = collective,
        .settings = settings,
        .arena = arena,
        .bytes = NONE,
        .lanes = (int)settings->communicators,
        .shape = {.traits = collective->traits,
                  .rank = world->rank,
                  .ranks = world->ranks,
                  .peers = world->ranks,
                  .uneven = settings->uneven && collective->traits & VECTOR,
                  .in_place = settings->in_place,
                  .any_root = settings->root == ROOT_ROTATING || settings->root == world->rank},
    };
    make_communicators(exchange);
    make_types(exchange);
    make_arrays(exchange);
}

void exchange_forget_size(struct exchange *exchange)
{
    for (int i = 0; exchange->initiated && i < exchange->request_count; i++)
        MPI_Request_free(&exchange->requests[i]);
    exchange->initiated = exchange->settled = false;
    exchange->bytes = NONE;
}

void exchange_close(struct exchange *exchange)
{
    if (!exchange->collective)
        return;
    exchange_forget_size(exchange);
    if (exchange->settings->strided)
        MPI_Type_free(&exchange->call.type);
    for (int lane = 0; lane < exchange->lanes; lane++)
        MPI_Comm_free(&exchange->comms[lane]);
    free(exchange->requests);
    free(exchange->layout.send.counts);
    free(exchange->call.types);
    free(exchange->call.narrow.send);
    free(exchange->call.wide.send);
    free(exchange->call.wide.send_at);
    exchange->collective = NULL;
}

int64_t exchange_footprint_bytes(const struct exchange *exchange)
{
    return exchange->lanes * (exchange->layout.send_bytes + exchange->layout.receive_bytes);
}

char *exchange_receive_buffer(const struct exchange *exchange, int lane)
{
    return exchange->buffers +
           lane * (exchange->layout.send_bytes + exchange->layout.receive_bytes);
}

char *exchange_send_buffer(const struct exchange *exchange, int lane)
{
    unsigned traits = exchange->shape.traits;
    bool same = traits & ONE_BUFFER ||
                (layout_in_place(&exchange->shape, exchange->call.root) && !(traits & ROOT_SENDS));
    return exchange_receive_buffer(exchange, lane) + (same ? 0 : exchange->layout.receive_bytes);
}

static void issue(struct exchange *exchange, enum form form)
{
    struct call *call = &exchange->call;
    MPI_Request *requests = exchange->requests;
    for (int lane = 0; lane < exchange->lanes; lane++, requests += exchange->requests_per_lane) {
        call->comm = exchange->comms[lane];
        call->send = exchange_send_buffer(exchange, lane);
        call->receive = exchange_receive_buffer(exchange, lane);
        if (layout_in_place(&exchange->shape, call->root))
            *(exchange->shape.traits & ROOT_SENDS ? &call->receive : &call->send) =
                MPI_IN_PLACE; /* NOLINT(performance-no-int-to-ptr) */
        exchange->collective->issue(call, form, requests);
    }
}

static void spread_side(const struct side *side, int64_t scale, MPI_Count *counts,
                        MPI_Aint *offsets, int *narrow_counts, int *narrow_offsets)
{
    int64_t offset = 0;
    for (int i = 0; i < side->blocks; offset += side->counts[i++]) {
        counts[i] = side->counts[i];
        offsets[i] = offset * scale;
        narrow_counts[i] = (int)counts[i];
        narrow_offsets[i] = (int)offsets[i];
    }
}

int64_t exchange_initiate(struct exchange *exchange)
{
    int64_t bytes = exchange->bytes;
    exchange_forget_size(exchange);
    exchange->bytes = bytes;
    int64_t start_ns = clock_now_ns();
    issue(exchange, FORM_PERSISTENT);
    exchange->initiated = true;
    return clock_now_ns() - start_ns;
}

void exchange_select(struct exchange *exchange, int64_t bytes, int64_t turn)
{
    struct call *call = &exchange->call;
    struct layout *layout = &exchange->layout;
    call->root = (int)(exchange->settings->root == ROOT_ROTATING ? turn % exchange->shape.ranks
                                                                 : exchange->settings->root);
    if (bytes == exchange->bytes)
        return;
    exchange_forget_size(exchange);
    exchange->bytes = bytes;
    layout_compute(&exchange->shape, bytes, layout);
    int64_t scale = exchange->shape.traits & BYTE_OFFSETS ? call->extent : 1;
    call->large = layout->large;
    call->wide.block = layout->block;
    call->narrow.block = (int)layout->block;
    spread_side(&layout->send, scale, call->wide.send, call->wide.send_at, call->narrow.send,
                call->narrow.send_at);
    spread_side(&layout->receive, scale, call->wide.receive, call->wide.receive_at,
                call->narrow.receive, call->narrow.receive_at);
    exchange->buffers = exchange->arena->start;
    if (exchange->settings->persistent)
        exchange_initiate(exchange);
}

void exchange_settle(struct exchange *exchange, bool blocking)
{
    enum form form = blocking ? FORM_BLOCKING : FORM_NONBLOCKING;
    if (exchange->settled && exchange->settled_form == form)
        return;
    exchange->settled = true;
    exchange->settled_form = form;
    if (blocking) {
        exchange_block(exchange);
    } else {
        exchange_post(exchange);
        exchange_wait(exchange);
    }
}

void exchange_block(struct exchange *exchange)
{
    issue(exchange, FORM_BLOCKING);
}

void exchange_post(struct exchange *exchange)
{
    exchange->completed = 0;
    if (!exchange->initiated)
        issue(exchange, FORM_NONBLOCKING);
    for (int i = 0; exchange->initiated && i < exchange->request_count; i++)
        MPI_Start(&exchange->requests[i]);
}

bool exchange_test(struct exchange *exchange)
{
    for (int done = 1; done && exchange->completed < exchange->request_count;
         exchange->completed += done != 0)
        MPI_Test(&exchange->requests[exchange->completed], &done, MPI_STATUS_IGNORE);
    return exchange->completed == exchange->request_count;
}

void exchange_wait(struct exchange *exchange)
{
    for (; exchange->completed < exchange->request_count; exchange->completed++)
        MPI_Wait(&exchange->requests[exchange->completed], MPI_STATUS_IGNORE);
}
