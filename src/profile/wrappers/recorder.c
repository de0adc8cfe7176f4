#include "profile/wrappers/recorder.h"

#include "base/clock.h"
#include "profile/wrappers/launch.h"
#include "profile/wrappers/python.h"
#include "profile/wrappers/readings.h"
#include "profile/wrappers/sleep.h"

#include <pthread.h>

/* So often the readings are brought up to date, for a job that does not end by itself. */
#define READINGS_EVERY_NS (250 * MS)

struct accounting recorder;

static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    struct thread thread;
    void *frame; /* of the wrapper that it is in, or NULL */
    struct sleep_watch sleep;
} own;

static atomic_bool recording;
static bool locking;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void recorder_lock(void)
{
    if (locking)
        pthread_mutex_lock(&mutex);
}

void recorder_unlock(void)
{
    if (locking)
        pthread_mutex_unlock(&mutex);
}

void recorder_start(struct rank_tables *tables, int job_ranks, bool threaded)
{
    int64_t from_ns, to_ns;
    launch_window(&from_ns, &to_ns);
    readings_start(tables);
    accounting_start(&recorder, tables, &own.thread, job_ranks, tables->first_clock.own_ns, from_ns,
                     to_ns);
    struct window_calls window = {.rank = tables->rank};
    if (launch_window_calls(&window))
        accounting_window_by_calls(&recorder, window);
    locking = threaded;
    recording = true;
}

void recorder_stop(void)
{
    recording = false;
    readings_update(recorder.index.tables);
}

/* A frame that is no deeper than the last shows that a longjmp has left that wrapper. */
bool recorder_is_outermost(void *frame)
{
    return (uintptr_t)frame >= (uintptr_t)own.frame &&
           atomic_load_explicit(&recording, memory_order_acquire);
}

__attribute__((noinline)) static int32_t with_python_frames(struct path path)
{
    struct python_stack stack;
    recorder_unlock();
    python_read_stack(path.kind, &stack);
    recorder_lock();
    return python_path(&recorder.index, &stack, path.frame);
}

void recorder_enter(struct event *event, struct call *call, void *return_address, void *frame)
{
    int64_t now_ns = clock_now_ns();
    bool slept = own.thread.polling.call && call->kind == KIND_TEST &&
                 sleep_since(&own.sleep, own.thread.left_ns, now_ns);
    recorder_lock();
    recorder.threads_inside -= own.frame != NULL;
    own.frame = frame;
    struct path path = paths_find(&recorder.index, return_address, frame);
    if (path.kind != PATH_NATIVE)
        path.frame = with_python_frames(path);
    *event = (struct event){&own.thread,
                            call,
                            path.frame,
                            now_ns,
                            path.unwound || path.kind != PATH_NATIVE ? clock_now_ns() : now_ns,
                            .slept = slept};
    accounting_enter(&recorder, event);
    recorder_unlock();
}

void recorder_resume(struct event *event)
{
    event->end_ns = clock_now_ns();
    recorder_lock();
}

void recorder_leave(struct event *event)
{
    if (!event->end_ns) {
        recorder_resume(event);
        accounting_block(&recorder, event, &(struct transfer){PATTERN_UNKNOWN, .bytes = NONE});
    }
    struct rank_tables *tables = recorder.index.tables;
    if (event->end_ns - tables->last_clock.own_ns > READINGS_EVERY_NS)
        readings_update(tables);
    /* Left out of the call, the reading would look like compute between two polls. */
    if (own.thread.polling.call && sleep_watch(&own.sleep, event->end_ns))
        event->end_ns = own.sleep.read_ns = clock_now_ns();
    accounting_leave(&recorder, event);
    own.frame = NULL;
    recorder_unlock();
}
