#include "data/store.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const struct store *store, struct error *error)
{
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return error_set(error, "cannot write %s: %s. %s", store->path, strerror(errno),
                     full ? "Free some space, or write to another file system."
                          : "Name an output in a folder that exists and that you may write to.");
}

/* Keeps a resumed run off a file that is still being written. Parallel file systems often have
 * no locks, so only a lock that is held counts as a refusal. */
static bool claim(const struct store *store, struct error *error)
{
    return flock(fileno(store->file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           error_set(error, "another run is writing %s. Wait for it, or name another output.",
                     store->path);
}

bool store_create(struct store *store, const char *path, struct error *error)
{
    *store = (struct store){0};
    store->path = text_format(&store->pool, "%s", path);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "cannot write %s: it is not a regular file. Name another output.",
                         path);
    for (int n = 0; !store->file; n++) {
        store->draft = text_format(&store->pool, "%s.draft%d", path, n);
        store->file = fopen(store->draft, "wxe");
        if (!store->file && errno != EEXIST)
            return cannot_write(store, error);
    }
    return claim(store, error);
}

bool store_publish(struct store *store, struct error *error)
{
    if (!store_flush(store, error))
        return false;
    struct stat status;
    for (int n = 1; lstat(store->path, &status) == 0; n++) {
        store->backup = text_format(&store->pool, "%s.%d", store->path, n);
        if (lstat(store->backup, &status) != 0 && rename(store->path, store->backup) != 0)
            return cannot_write(store, error);
    }
    if (rename(store->draft, store->path) != 0)
        return cannot_write(store, error);
    store->draft = NULL;
    return true;
}

bool store_reopen(struct store *store, const char *path, int64_t length, struct error *error)
{
    *store = (struct store){0};
    store->path = text_format(&store->pool, "%s", path);
    store->file = fopen(path, "ae");
    if (!store->file)
        return cannot_write(store, error);
    if (!claim(store, error))
        return false;
    /* The last line kept may lack its line end. */
    return (ftruncate(fileno(store->file), length) == 0 && fputc('\n', store->file) != EOF) ||
           cannot_write(store, error);
}

bool store_flush(struct store *store, struct error *error)
{
    return (fflush(store->file) == 0 && !ferror(store->file)) || cannot_write(store, error);
}

bool store_close(struct store *store, struct error *error)
{
    if (store->file && store->draft)
        unlink(store->draft);
    bool closed = !store->file || fclose(store->file) == 0 || cannot_write(store, error);
    text_release(&store->pool);
    *store = (struct store){0};
    return closed;
}
