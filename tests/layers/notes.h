/* A thread-safe table of notes about requests, which never allocates.
 *
 * Notes are copied in and out. One handle may have several, since libraries give the same handle
 * to all operations that are complete from the start; the oldest is found first. */
#ifndef NBC_TESTS_LAYERS_NOTES_H
#define NBC_TESTS_LAYERS_NOTES_H

#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include "environment.h"

enum { NOTES_CAPACITY = 4096, NOTE_MAX_BYTES = 48 };

struct notes {
    pthread_mutex_t lock;
    size_t note_bytes;
    size_t count;
    struct {
        MPI_Request request;
        char note[NOTE_MAX_BYTES];
    } entries[NOTES_CAPACITY];
};

#define DEFINE_NOTES(name, type) \
    _Static_assert(sizeof(type) <= NOTE_MAX_BYTES, "the note is too large"); \
    static struct notes name = {.lock = PTHREAD_MUTEX_INITIALIZER, .note_bytes = sizeof(type)}

static inline void notes_put(struct notes *notes, MPI_Request request, const void *note)
{
    pthread_mutex_lock(&notes->lock);
    if (notes->count == NOTES_CAPACITY)
        layer_fail("more than %d requests at once", NOTES_CAPACITY);
    notes->entries[notes->count].request = request;
    memcpy(notes->entries[notes->count++].note, note, notes->note_bytes);
    pthread_mutex_unlock(&notes->lock);
}

static inline bool notes_find(struct notes *notes, MPI_Request request, void *note, bool remove)
{
    pthread_mutex_lock(&notes->lock);
    size_t i = 0;
    while (i < notes->count && notes->entries[i].request != request)
        i++;
    bool found = i < notes->count;
    if (found)
        memcpy(note, notes->entries[i].note, notes->note_bytes);
    if (found && remove) {
        notes->count--;
        memmove(notes->entries + i, notes->entries + i + 1,
                (notes->count - i) * sizeof notes->entries[0]);
    }
    pthread_mutex_unlock(&notes->lock);
    return found;
}

/* Copies the request's note, if it has one. */
static inline bool notes_peek(struct notes *notes, MPI_Request request, void *note)
{
    return notes_find(notes, request, note, false);
}

/* Moves the request's note out of the table, if it has one. */
static inline bool notes_take(struct notes *notes, MPI_Request request, void *note)
{
    return notes_find(notes, request, note, true);
}

#endif
