/* Puts files on disk so that no earlier result, and no half-written header, is ever lost or seen.
 */
#ifndef NBC_DATA_STORE_H
#define NBC_DATA_STORE_H

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>

struct store {
    FILE *file;
    const char *path;
    const char *draft;  /* where the text goes until store_publish; NULL after it */
    const char *backup; /* where an earlier file went, or NULL */
    struct pool pool;
};

/* Opens a draft beside `path`, which proves that the place can be written. */
bool store_create(struct store *store, const char *path, struct error *error);

/* Flushes the draft and gives it its name. An earlier file moves to the first free PATH.N. */
bool store_publish(struct store *store, struct error *error);

/* Opens an existing file to go on after its first `length` bytes. */
bool store_reopen(struct store *store, const char *path, int64_t length, struct error *error);

bool store_flush(struct store *store, struct error *error);

/* Removes a draft that was never published. Fails when data did not reach the disk. */
bool store_close(struct store *store, struct error *error);

#endif
