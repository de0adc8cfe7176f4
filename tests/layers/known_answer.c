/* The MPI entry points of the known-answer layer: they tie requests to debts (known_cost.c). */
#include "collectives.h"
#include "known.h"
#include "notes.h"

/* A persistent collective, between its creation and MPI_Request_free. */
struct plan {
    int64_t bytes;
};

DEFINE_NOTES(plans, struct plan);
DEFINE_NOTES(debts, struct debt);

/* The attribute of a communicator that has carried a non-blocking collective. */
static int carried_key = MPI_KEYVAL_INVALID;

static int set_up(int error)
{
    if (error != MPI_SUCCESS)
        return error;
    enum mode mode = settings_get()->mode;
    trace_open();
    if (mode == MODE_STEAL)
        thief_prepare();
    if (mode == MODE_THREAD)
        spinner_start();
    if (mode == MODE_NONE)
        return MPI_SUCCESS;
    return PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &carried_key,
                                   NULL);
}

bool is_charging(void)
{
    return carried_key != MPI_KEYVAL_INVALID;
}

static bool has_carried(MPI_Comm comm)
{
    void *value = NULL;
    int found = 0;
    PMPI_Comm_get_attr(comm, carried_key, &value, &found);
    return found;
}

static void mark_carried(MPI_Comm comm)
{
    if (!has_carried(comm))
        PMPI_Comm_set_attr(comm, carried_key, NULL);
}

void charge(MPI_Request request, int64_t bytes, int64_t start_ns)
{
    struct debt debt = debt_open(cost_ns(bytes, start_ns), start_ns, request);
    notes_put(&debts, request, &debt);
}

/* When the partitions that are on their way will have arrived, and what the others will take. */
static int64_t partitions_sent_ns, partitions_unsent_ns;

struct bill {
    int64_t from_ns, end_ns;
};

/* Forgets the debts of these requests, and returns when a wait that starts now has paid them.
 * The table lets go first, because the library may reuse a handle as soon as it is complete. */
static struct bill close_debts(int count, const MPI_Request *requests)
{
    int64_t from_ns = true_now_ns(),
            end_ns = (partitions_sent_ns > from_ns ? partitions_sent_ns : from_ns) +
                     partitions_unsent_ns;
    partitions_unsent_ns = 0;
    struct debt debt;
    for (int i = 0; i < count; i++)
        if (notes_take(&debts, requests[i], &debt))
            end_ns = debt_close(&debt, end_ns);
    return (struct bill){from_ns, end_ns};
}

/* True when none of these requests owes anything, so that the library may be asked about them. */
static bool test_debts(int count, const MPI_Request *requests)
{
    bool paid = true;
    struct debt debt;
    for (int i = 0; i < count; i++) {
        if (notes_take(&debts, requests[i], &debt) && !debt_test(&debt, requests[i])) {
            notes_put(&debts, requests[i], &debt);
            paid = false;
        }
    }
    return paid;
}

/* With a slow rank, payment begins after the real operation. Otherwise that rank would pay while
 * the others still compute, and the true ratio would be below 1. */
static int pay(struct bill bill, int error)
{
    enum mode mode = settings_get()->mode;
    int64_t end_ns = bill.end_ns + (mode == MODE_SLOW_RANK ? true_now_ns() - bill.from_ns : 0);
    (mode == MODE_STEAL ? thief_spin_until : spin_until)(end_ns);
    return error;
}

#define BYTES(block_bytes) (is_one_group(comm) ? (block_bytes) : 0)

#define DEFINE_COLLECTIVE(Name, name, parameters, arguments, block_bytes, ...) \
    int MPI_I##name(UNPACK parameters, MPI_Request *request) \
    { \
        trace_record(); \
        int64_t start_ns = true_now_ns(); \
        int error = settings_get()->moves_no_data \
                        ? PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, comm, request) \
                        : PMPI_I##name(UNPACK arguments, request); \
        if (error == MPI_SUCCESS && is_charging()) { \
            mark_carried(comm); \
            charge(*request, BYTES(block_bytes), start_ns); \
        } \
        return error; \
    } \
\
    int MPI_##Name(UNPACK parameters) \
    { \
        int64_t start_ns = true_now_ns(); \
        int error = PMPI_##Name(UNPACK arguments); \
        if (error == MPI_SUCCESS && is_charging() && has_carried(comm)) \
            spin_until(start_ns + cost_ns(BYTES(block_bytes), start_ns)); \
        return error; \
    }
COLLECTIVES(DEFINE_COLLECTIVE)

#ifdef PERSISTENT
#define DEFINE_PERSISTENT(Name, name, parameters, arguments, block_bytes, ...) \
    int PERSISTENT(, Name)(UNPACK parameters, MPI_Info info, MPI_Request * request) \
    { \
        int error = PERSISTENT(P, Name)(UNPACK arguments, info, request); \
        if (error != MPI_SUCCESS) \
            return error; \
        if (is_charging()) \
            mark_carried(comm); \
        notes_put(&plans, *request, &(struct plan){.bytes = BYTES(block_bytes)}); \
        return MPI_SUCCESS; \
    }
COLLECTIVES(DEFINE_PERSISTENT)
#endif

static bool is_charged(bool sending, int peer, MPI_Comm comm)
{
    bool charged = is_charging() && peer != MPI_PROC_NULL &&
                   (settings_get()->messages == (sending ? MESSAGES_SENT : MESSAGES_RECEIVED));
    if (charged)
        mark_carried(comm);
    return charged;
}

#define DEFINE_MESSAGE(Name, name, sending, buffer_type) \
    int MPI_I##name(buffer_type buffer, int count, MPI_Datatype type, int peer, int tag, \
                    MPI_Comm comm, MPI_Request *request) \
    { \
        int64_t start_ns = true_now_ns(); \
        int error = PMPI_I##name(buffer, count, type, peer, tag, comm, request); \
        if (error == MPI_SUCCESS && is_charged(sending, peer, comm)) \
            charge(*request, bytes_of(count, type), start_ns); \
        return error; \
    } \
\
    int MPI_##Name##_init(buffer_type buffer, int count, MPI_Datatype type, int peer, int tag, \
                          MPI_Comm comm, MPI_Request *request) \
    { \
        int error = PMPI_##Name##_init(buffer, count, type, peer, tag, comm, request); \
        if (error == MPI_SUCCESS && is_charged(sending, peer, comm)) \
            notes_put(&plans, *request, &(struct plan){.bytes = bytes_of(count, type)}); \
        return error; \
    }
DEFINE_MESSAGE(Send, send, true, const void *)
DEFINE_MESSAGE(Recv, recv, false, void *)

static int pay_blocking(int error, int64_t start_ns, MPI_Count bytes, MPI_Comm comm)
{
    if (error == MPI_SUCCESS && is_charging() && settings_get()->messages && has_carried(comm))
        spin_until(start_ns + cost_ns(bytes, start_ns));
    return error;
}

int MPI_Send(SEND, int peer, int tag, MPI_Comm comm)
{
    int64_t start_ns = true_now_ns();
    return pay_blocking(PMPI_Send(SEND_ARGS, peer, tag, comm), start_ns, bytes_of(scount, stype),
                        comm);
}

int MPI_Recv(RECV, int peer, int tag, MPI_Comm comm, MPI_Status *status)
{
    int64_t start_ns = true_now_ns();
    return pay_blocking(PMPI_Recv(RECV_ARGS, peer, tag, comm, status), start_ns,
                        bytes_of(rcount, rtype), comm);
}

int MPI_Sendrecv(SEND, int target, int send_tag, RECV, int source, int tag, MPI_Comm comm,
                 MPI_Status *status)
{
    int64_t start_ns = true_now_ns();
    return pay_blocking(
        PMPI_Sendrecv(SEND_ARGS, target, send_tag, RECV_ARGS, source, tag, comm, status), start_ns,
        bytes_of(scount, stype), comm);
}

/* A one-sided transfer owes its cost to the flush, which is when it has arrived. Its request owes
 * nothing. */
static struct debt window_debt;
static bool window_owes;

static int charge_window(int error, int64_t bytes, int64_t start_ns)
{
    window_owes = is_charging();
    if (window_owes)
        window_debt = debt_open(cost_ns(bytes, start_ns), start_ns, MPI_REQUEST_NULL);
    return error;
}

#define TARGET int peer, MPI_Aint at, int target_count, MPI_Datatype target_type, MPI_Win window
#define TARGET_ARGS peer, at, target_count, target_type, window
#define DEFINE_ACCESS(Name, name, buffer_type) \
    int MPI_##Name(buffer_type buffer, int count, MPI_Datatype type, TARGET) \
    { \
        int64_t start_ns = true_now_ns(); \
        return charge_window(PMPI_##Name(buffer, count, type, TARGET_ARGS), bytes_of(count, type), \
                             start_ns); \
    } \
\
    int MPI_R##name(buffer_type buffer, int count, MPI_Datatype type, TARGET, \
                    MPI_Request *request) \
    { \
        int64_t start_ns = true_now_ns(); \
        return charge_window(PMPI_R##name(buffer, count, type, TARGET_ARGS, request), \
                             bytes_of(count, type), start_ns); \
    }
DEFINE_ACCESS(Put, put, const void *)
DEFINE_ACCESS(Get, get, void *)

int MPI_Win_flush(int peer, MPI_Win window)
{
    int64_t from_ns = true_now_ns();
    struct bill bill = {from_ns, window_owes ? debt_close(&window_debt, from_ns) : from_ns};
    window_owes = false;
    return pay(bill, PMPI_Win_flush(peer, window));
}

#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
/* Each partition costs its share of the whole message. They are sent one after the other from when
 * they are marked, or in any mode but offload, from the wait. */
static int64_t partition_ns;

int MPI_Psend_init(const void *buffer, int partitions, MPI_Count count, MPI_Datatype type, int peer,
                   int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    partition_ns =
        is_charging() ? cost_ns(bytes_of((int)count * partitions, type), true_now_ns()) / partitions
                      : 0;
    return PMPI_Psend_init(buffer, partitions, count, type, peer, tag, comm, info, request);
}

int MPI_Pready(int partition, MPI_Request request)
{
    int64_t now_ns = true_now_ns();
    if (settings_get()->mode == MODE_OFFLOAD)
        partitions_sent_ns =
            (partitions_sent_ns > now_ns ? partitions_sent_ns : now_ns) + partition_ns;
    else
        partitions_unsent_ns += partition_ns;
    return PMPI_Pready(partition, request);
}
#endif

int MPI_Init(int *argc, char ***argv)
{
    return set_up(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return set_up(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize(void)
{
    trace_write(rank_in(MPI_COMM_WORLD));
    if (is_charging())
        PMPI_Comm_free_keyval(&carried_key);
    return PMPI_Finalize();
}

int MPI_Start(MPI_Request *request)
{
    struct plan plan;
    if (!notes_peek(&plans, *request, &plan))
        return PMPI_Start(request);
    trace_record();
    int64_t start_ns = true_now_ns();
    int error = PMPI_Start(request);
    if (error == MPI_SUCCESS && is_charging())
        charge(*request, plan.bytes, start_ns);
    return error;
}

int MPI_Startall(int count, MPI_Request requests[])
{
    int error = MPI_SUCCESS;
    for (int i = 0; i < count && error == MPI_SUCCESS; i++)
        error = MPI_Start(&requests[i]);
    return error;
}

int MPI_Request_free(MPI_Request *request)
{
    struct plan plan;
    notes_take(&plans, *request, &plan);
    return PMPI_Request_free(request);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    struct bill bill = close_debts(1, request);
    return pay(bill, PMPI_Wait(request, status));
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[])
{
    struct bill bill = close_debts(count, requests);
    return pay(bill, PMPI_Waitall(count, requests, statuses));
}

int MPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    struct bill bill = close_debts(count, requests);
    return pay(bill, PMPI_Waitany(count, requests, index, status));
}

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    struct bill bill = close_debts(count, requests);
    return pay(bill, PMPI_Waitsome(count, requests, done, indices, statuses));
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    *flag = 0;
    return test_debts(1, request) ? PMPI_Test(request, flag, status) : MPI_SUCCESS;
}

int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    *flag = 0;
    return test_debts(1, &request) ? PMPI_Request_get_status(request, flag, status) : MPI_SUCCESS;
}

int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status statuses[])
{
    *flag = 0;
    if (!test_debts(count, requests))
        return MPI_SUCCESS;
    return PMPI_Testall(count, requests, flag, statuses);
}

int MPI_Testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    *flag = 0;
    *index = MPI_UNDEFINED;
    if (!test_debts(count, requests))
        return MPI_SUCCESS;
    return PMPI_Testany(count, requests, index, flag, status);
}

int MPI_Testsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    *done = 0;
    if (!test_debts(count, requests))
        return MPI_SUCCESS;
    return PMPI_Testsome(count, requests, done, indices, statuses);
}
