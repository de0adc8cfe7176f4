/* The library's life in a process: being loaded, MPI_Init, and MPI_Finalize, where the profile is
 * written. */
#include "base/units.h"
#include "data/output_file.h"
#include "profile/handover.h"
#include "profile/merge.h"
#include "profile/symbols.h"
#include "profile/wrap.h"

#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own names.
 */

static struct profile profile;
static const char *path;
static int64_t start_ns;
static int depth; /* of MPI_Init or MPI_Finalize within each other's wrappers */

/* The program may have closed the socket, and given its number to a file of its own. */
static bool tell_watcher(enum stage stage)
{
    char *text = getenv(HANDOVER_SOCKET);
    int socket = text ? (int)strtol(text, &text, 10) : -1;
    struct stat status;
    return text && fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) &&
           status.st_ino == strtoull(text, NULL, 10) &&
           send(socket, &(char){(char)stage}, 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

/* The file of the MPI library that a module brings with it, or NULL. */
static const char *mpi_of(const char *module)
{
    void *handle = *module ? dlopen(module, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    Dl_info info;
    bool found = handle && dladdr(dlsym(handle, "PMPI_Get_library_version"), &info);
    if (handle)
        dlclose(handle);
    return found ? info.dli_fname : NULL;
}

static int list_module(struct dl_phdr_info *module, size_t size, void *names)
{
    (void)size;
    if (strstr(basename(module->dlpi_name), "mpi"))
        *LIST_ADD(((struct pool *)names)->texts) = strdup(module->dlpi_name);
    return 0;
}

/* Handles differ between MPI libraries, so under another one the wrappers would crash the program.
 */
static bool meets_another_mpi(const char *consequence)
{
    struct pool names = {0};
    Dl_info self;
    const char *own = dladdr(&profile, &self) ? mpi_of(self.dli_fname) : NULL, *other = NULL;
    dl_iterate_phdr(list_module, &names);
    LIST_EACH (name, names.texts) {
        const char *mpi = own && *name ? mpi_of(*name) : NULL;
        other = mpi && !text_equal(mpi, own) ? mpi : other;
    }
    text_release(&names);
    dlerror();
    if (other && tell_watcher(STAGE_SAID))
        dprintf(STDERR_FILENO,
                "bench_nbc_profile: the program uses another MPI library, %s, than the profiler, "
                "%s. %s "
                "Build Bench NBC with the program's MPICC.\n",
                other, own, consequence);
    return other != NULL;
}

__attribute__((constructor)) static void on_loading(int argc, char **argv)
{
    (void)argc;
    tell_watcher(STAGE_LOADED);
    const char *preload = getenv(HANDOVER_PRELOAD);
    if (!preload || !meets_another_mpi("It runs without a profile."))
        return;
    setenv("LD_PRELOAD", preload, 1);
    unsetenv(HANDOVER_PRELOAD);
    char *program = realpath("/proc/self/exe", NULL);
    if (program)
        execv(program, argv);
    free(program);
}

static void add_fact(const char *key, const char *value)
{
    *LIST_ADD(profile.facts) = (struct fact){
        "job", key, text_clean(text_format(&profile.pool, "%.8000s", value ? value : ""))};
}

/* An interpreter loads its MPI library late, when it can no longer be started anew. */
static void before_init(void)
{
    if (depth++ == 0 && meets_another_mpi("It would crash, and is ended.")) {
        sleep(!getenv(HANDOVER_SOCKET)); /* for the first rank to have its say */
        _exit(STATUS_FAILED);
    }
}

static int after_init(int result)
{
    if (--depth > 0 || result != MPI_SUCCESS || !getenv(HANDOVER_PATH))
        return result;
    char library[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int level = MPI_THREAD_SINGLE;
    PMPI_Get_library_version(library, &(int){0});
    PMPI_Query_thread(&level);
    path = text_format(&profile.pool, "%s", getenv(HANDOVER_PATH));
    add_fact("library", text_first_clause(&profile.pool, library));
    add_fact("command", getenv(HANDOVER_COMMAND));
    add_fact("date", units_date(clock_read_ns(CLOCK_REALTIME)).text);
    tell_watcher(STAGE_STARTED);
    recorder_switch(true, level == MPI_THREAD_MULTIPLE);
    start_ns = clock_now_ns();
    return result;
}

static void write_profile(void)
{
    struct output_file file;
    struct error error, later;
    struct sigaction before;
    /* A limit on the size of files must not end the program. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    symbols_add_sites(sites_table(), &profile);
    profile.totals.at->state = "complete";
    bool ok = output_file_create(&file, path, &error);
    if (ok)
        record_write(&profile_format, file.file, &profile, &(struct record_cursor){0});
    ok = ok && output_file_publish(&file, &error);
    if (output_file_close(&file, ok ? &error : &later) && ok)
        dprintf(STDERR_FILENO, "bench_nbc_profile: wrote %s\n", path);
    else
        dprintf(STDERR_FILENO, "bench_nbc_profile: %s\n", error.message);
    sigaction(SIGXFSZ, &before, NULL);
}

static int finalize(int (*next)(void))
{
    if (!path || depth++ > 0)
        return next();
    recorder_switch(false, false);
    bool is_root = merge_ranks(sites_table(), clock_now_ns() - start_ns, LIST_ADD(profile.totals));
    int result = next();
    if (is_root)
        write_profile();
    tell_watcher(STAGE_SAID);
    profile_release(&profile);
    return result;
}

#define LIFETIME(prefix) \
    int prefix##Init(int *argc, char ***argv) \
    { \
        FIND_NEXT(prefix##Init); \
        before_init(); \
        return after_init(next(argc, argv)); \
    } \
    int prefix##Init_thread(int *argc, char ***argv, int required, int *provided) \
    { \
        FIND_NEXT(prefix##Init_thread); \
        before_init(); \
        return after_init(next(argc, argv, required, provided)); \
    } \
    int prefix##Finalize(void) \
    { \
        FIND_NEXT(prefix##Finalize); \
        return finalize(next); \
    }
LIFETIME(MPI_)
LIFETIME(PMPI_)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
