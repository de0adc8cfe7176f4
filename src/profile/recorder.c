#include "profile/recorder.h"

#include "profile/pending.h"

#include <pthread.h>
#include <sys/param.h>

/* A test that follows another this soon is a loop that waits, with no compute in between. */
#define SPIN_GAP_NS US

static _Thread_local __attribute__((tls_model("initial-exec"))) struct thread {
    bool inside;
    int64_t mpi_ns;      /* so far. The clock less this is the thread's compute. */
    int64_t poll_end_ns; /* of the last call, if it was a poll */
    int64_t hiding_ns;   /* its compute up to here already counts as hiding some wait */
} thread;

static atomic_bool recording;
static bool locking;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    if (locking)
        pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    if (locking)
        pthread_mutex_unlock(&mutex);
}

void recorder_switch(bool on, bool threaded)
{
    locking |= threaded;
    recording = on;
}

bool recorder_is_outermost(void)
{
    return !thread.inside && atomic_load_explicit(&recording, memory_order_acquire);
}

struct timing recorder_enter(const struct call *call, void *return_address, void *frame)
{
    thread.inside = true;
    int64_t now_ns = clock_now_ns();
    return (struct timing){
        call, return_address, frame,
        .start_ns = now_ns - thread.poll_end_ns < SPIN_GAP_NS ? thread.poll_end_ns : now_ns};
}

void recorder_leave(const struct timing *timing)
{
    thread.mpi_ns += timing->end_ns - timing->start_ns;
    thread.poll_end_ns = timing->is_poll ? timing->end_ns : 0;
    thread.inside = false;
}

/* Finding a new site is slow, and is not the program's compute. */
static struct site_record *site_of(const struct timing *timing, const struct call *call)
{
    int64_t count = sites_table()->count;
    struct site_record *site = sites_find(call, timing->return_address, timing->frame);
    if (sites_table()->count != count)
        thread.mpi_ns += clock_now_ns() - timing->end_ns;
    return site;
}

static struct site_record *count_call(const struct timing *timing, const struct call *call,
                                      int64_t bytes, int64_t post_ns)
{
    struct site_record *site = site_of(timing, call);
    struct site_sums *sums = &site->sums;
    sums->calls++;
    sums->post_ns += post_ns;
    if (bytes != NONE) {
        sums->bytes_min = sums->sized++ ? MIN(sums->bytes_min, bytes) : bytes;
        sums->bytes_max = MAX(sums->bytes_max, bytes);
        sums->bytes += bytes;
    }
    return site;
}

static void count_waiting_call(const struct timing *timing, int64_t bytes)
{
    count_call(timing, timing->call, bytes, 0)->sums.completion_ns +=
        timing->end_ns - timing->start_ns;
}

void recorder_block(const struct timing *timing, int64_t bytes)
{
    lock();
    count_waiting_call(timing, bytes);
    unlock();
}

void recorder_probe(struct timing *timing)
{
    timing->is_poll = true;
    recorder_block(timing, NONE);
}

static void activate(struct pending *pending, const struct timing *timing, int64_t post_ns)
{
    pending->posted_compute_ns = timing->start_ns - thread.mpi_ns;
    pending->site = count_call(timing, pending->call, pending->bytes, post_ns);
    pending->thread = &thread;
    pending->posted_ns = timing->end_ns;
    pending->polled_ns = 0;
}

void recorder_request(const struct timing *timing, MPI_Request handle, int64_t bytes)
{
    lock();
    struct pending untracked, *pending = pending_add(handle) ?: &untracked;
    pending->call = timing->call;
    pending->bytes = bytes;
    if (timing->call->kind == KIND_NONBLOCKING)
        activate(pending, timing, timing->end_ns - timing->start_ns);
    unlock();
}

/* A persistent request's site is where it is started, under the name of the call that made it. */
void recorder_start(const struct timing *timing, const MPI_Request *before,
                    const MPI_Request *after, int count)
{
    lock();
    for (int i = 0; i < count; i++) {
        struct pending untracked = {.call = timing->call, .bytes = NONE},
                       *pending = pending_find(before[i]);
        if (pending && after[i] != before[i]) {
            struct pending old = *pending;
            pending_remove(pending);
            pending = pending_add(after[i]);
            pending->call = old.call;
            pending->bytes = old.bytes;
        }
        activate(pending ?: &untracked, timing, (timing->end_ns - timing->start_ns) / count);
    }
    unlock();
}

static struct pending *active(MPI_Request handle)
{
    struct pending *pending = handle == MPI_REQUEST_NULL ? NULL : pending_find(handle);
    return pending && pending->site ? pending : NULL;
}

/* The first of the requests bears the time: a search of all, at each test, would cost too much. */
void recorder_poll(struct timing *timing, const MPI_Request *handles, int count)
{
    timing->is_poll = true;
    lock();
    struct pending *pending = NULL;
    for (int i = 0; i < count && !pending; i++)
        pending = active(handles[i]);
    if (pending) {
        pending->polled_ns += timing->end_ns - timing->start_ns;
        pending->site->sums.completion_ns += timing->end_ns - timing->start_ns;
    }
    unlock();
}

/* One of `sharing` requests that a call completed. A wait can hide behind the compute since the
 * post, but no stretch of compute hides two waits that came one after the other. Returns up to
 * where in the compute this one would be hidden. */
static int64_t close_request(struct pending *pending, const struct timing *timing, int sharing)
{
    int64_t compute_ns = timing->start_ns - thread.mpi_ns,
            window_ns = MAX(0, pending->thread == &thread ? compute_ns - pending->posted_compute_ns
                                                          : timing->start_ns - pending->posted_ns),
            from_ns = MAX(compute_ns - window_ns, thread.hiding_ns),
            call_ns = timing->end_ns - timing->start_ns,
            hidden_ns = MAX(0, MIN(call_ns + sharing * pending->polled_ns, compute_ns - from_ns));
    struct site_sums *sums = &pending->site->sums;
    sums->completed++;
    sums->completion_ns += call_ns / sharing;
    sums->window_ns += window_ns;
    sums->hideable_ns += hidden_ns / sharing;
    pending->site = NULL;
    if (pending->call->kind != KIND_PERSISTENT)
        pending_remove(pending);
    return from_ns + hidden_ns;
}

void recorder_complete(const struct timing *timing, const MPI_Request *handles, int count,
                       const int *indices)
{
    lock();
    int sharing = 0;
    bool foreign = false;
    for (int i = 0; i < count; i++) {
        MPI_Request handle = handles[indices ? indices[i] : i];
        const struct pending *pending = handle == MPI_REQUEST_NULL ? NULL : pending_find(handle);
        sharing += pending && pending->site;
        foreign |= !pending && handle != MPI_REQUEST_NULL;
    }
    int64_t hiding_ns = INT64_MAX;
    for (int i = 0; i < count && sharing; i++) {
        struct pending *pending = active(handles[indices ? indices[i] : i]);
        int64_t until_ns = pending ? close_request(pending, timing, sharing) : INT64_MAX;
        hiding_ns = MIN(hiding_ns, until_ns);
    }
    if (sharing)
        thread.hiding_ns = hiding_ns;
    else if (foreign) /* such as a request of MPI-IO, or one past the limit */
        count_waiting_call(timing, NONE);
    unlock();
}

void recorder_forget(MPI_Request handle)
{
    lock();
    struct pending *pending = pending_find(handle);
    if (pending)
        pending_remove(pending);
    unlock();
}
