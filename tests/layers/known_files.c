/* The known-answer layer's file calls. The real data moves in the post, by the blocking call, so
 * that no thread of the library has a part in the times. */
#include "known.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int give_status(void *kept, MPI_Status *status)
{
    *status = *(MPI_Status *)kept;
    return MPI_SUCCESS;
}

static int free_status(void *kept)
{
    free(kept);
    return MPI_SUCCESS;
}

static int ignore_cancel(void *kept, int complete)
{
    (void)kept;
    (void)complete;
    return MPI_SUCCESS;
}

static int64_t bytes_in(int count, MPI_Datatype type)
{
    int size = 0;
    PMPI_Type_size(type, &size);
    return (int64_t)count * size;
}

#define DEFINE_ACCESS(name, buffer_type) \
    int MPI_File_##name(MPI_File file, MPI_Offset at, buffer_type buffer, int count, \
                        MPI_Datatype type, MPI_Status *status) \
    { \
        int64_t start_ns = true_now_ns(); \
        int error = PMPI_File_##name(file, at, buffer, count, type, status); \
        if (is_charging() && settings_get()->blocking_files_cost) \
            spin_until(start_ns + cost_ns(bytes_in(count, type), start_ns)); \
        return error; \
    } \
\
    int MPI_File_i##name(MPI_File file, MPI_Offset at, buffer_type buffer, int count, \
                         MPI_Datatype type, MPI_Request *request) \
    { \
        if (!is_charging()) \
            return PMPI_File_i##name(file, at, buffer, count, type, request); \
        int64_t start_ns = true_now_ns(); \
        MPI_Status *status = calloc(1, sizeof *status); \
        int error = PMPI_File_##name(file, at, buffer, count, type, status); \
        PMPI_Grequest_start(give_status, free_status, ignore_cancel, status, request); \
        PMPI_Grequest_complete(*request); \
        charge(*request, bytes_in(count, type), start_ns); \
        return error; \
    }
DEFINE_ACCESS(write_at, const void *)
DEFINE_ACCESS(write_at_all, const void *)
DEFINE_ACCESS(read_at, void *)
DEFINE_ACCESS(read_at_all, void *)

/* Below MPI, so that it costs only where data is really stored. */
int fsync(int descriptor) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    spin_until(true_now_ns() + settings_get()->sync_ns);
    return (int)syscall(SYS_fsync, descriptor);
}
