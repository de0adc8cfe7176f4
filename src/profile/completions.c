/* The wrappers of the calls that start, test, complete and free requests. */
#include "base/list.h"
#include "profile/wrap.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own names.
 */

/* The handles as they were before a call, which overwrites those that it completes. */
struct handles {
    MPI_Request *at, few[64];
    int count;
};

static void keep(struct handles *handles, const MPI_Request *requests, int count)
{
    handles->count = requests && count > 0 ? count : 0;
    handles->at =
        handles->count > (int)COUNT_OF(handles->few) ? NEW(MPI_Request, count) : handles->few;
    for (int i = 0; i < handles->count; i++)
        handles->at[i] = requests[i];
}

/* `done` of the requests are complete: those at `indices`, or without any, the first. */
static void settle(struct timing *timing, struct handles *handles, int done, const int *indices)
{
    if (done > 0 && done <= handles->count)
        recorder_complete(timing, handles->at, done, indices);
    else
        recorder_poll(timing, handles->at, handles->count);
    if (handles->at != handles->few)
        free(handles->at);
}

#define COMPLETION(Name, parameters, arguments, requests, count, done, indices) \
    WRAP(Name, KIND_COMPLETION, parameters, arguments, \
         (struct handles handles; keep(&handles, requests, count)), \
         (settle(&timing, &handles, \
                 result == MPI_SUCCESS || result == MPI_ERR_IN_STATUS ? (done) : 0, indices)))

#define MANY int count, MPI_Request requests[]

/* clang-format off */
COMPLETION(Wait, (MPI_Request *request, MPI_Status *status), (request, status), request, 1, 1, NULL)
COMPLETION(Test, (MPI_Request *request, int *flag, MPI_Status *status), (request, flag, status),
           request, 1, *flag != 0, NULL)
COMPLETION(Waitall, (MANY, MPI_Status *statuses), (count, requests, statuses), requests, count, count, NULL)
COMPLETION(Testall, (MANY, int *flag, MPI_Status *statuses), (count, requests, flag, statuses),
           requests, count, *flag ? count : 0, NULL)
COMPLETION(Waitany, (MANY, int *index, MPI_Status *status), (count, requests, index, status),
           requests, count, *index >= 0, index)
COMPLETION(Testany, (MANY, int *index, int *flag, MPI_Status *status), (count, requests, index, flag, status),
           requests, count, *flag && *index >= 0, index)
COMPLETION(Waitsome, (MANY, int *done, int indices[], MPI_Status *statuses),
           (count, requests, done, indices, statuses), requests, count, *done, indices)
COMPLETION(Testsome, (MANY, int *done, int indices[], MPI_Status *statuses),
           (count, requests, done, indices, statuses), requests, count, *done, indices)
COMPLETION(Request_get_status, (MPI_Request request, int *flag, MPI_Status *status), (request, flag, status),
           &request, 1, 0, NULL)

WRAP(Iprobe, KIND_COMPLETION, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
     (source, tag, comm, flag, status), (), (recorder_probe(&timing)))
WRAP(Improbe, KIND_COMPLETION,
     (int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status),
     (source, tag, comm, flag, message, status), (), (recorder_probe(&timing)))

/* Open MPI may give a request another handle when it starts it. */
WRAP(Start, KIND_PERSISTENT, (MPI_Request *request), (request), (MPI_Request before = request ? *request : MPI_REQUEST_NULL),
     (if (result == MPI_SUCCESS) recorder_start(&timing, &before, request, 1)))
WRAP(Startall, KIND_PERSISTENT, (MANY), (count, requests), (struct handles handles; keep(&handles, requests, count)),
     (recorder_start(&timing, handles.at, requests, result == MPI_SUCCESS ? handles.count : 0);
      if (handles.at != handles.few) free(handles.at)))
WRAP(Request_free, KIND_COMPLETION, (MPI_Request *request), (request), (if (request) recorder_forget(*request)), ())
/* clang-format on */

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
