#include "base/list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void list_out_of_memory(void)
{
    fputs("Bench NBC ran out of memory. Raise the memory limit, or use less data.\n", stderr);
    exit(EXIT_FAILURE);
}

void *list_or_exit(void *memory)
{
    if (!memory)
        list_out_of_memory();
    return memory;
}

void *list_allocate(size_t count, size_t size)
{
    return list_or_exit(calloc(count ? count : 1, size));
}

void *list_add(struct list *list, size_t size)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 8;
        list->at = list_or_exit(realloc(list->at, (size_t)list->capacity * size));
    }
    return memset((char *)list->at + (size_t)list->count++ * size, 0, size);
}

void list_sort(struct list *list, size_t size, int (*compare)(const void *, const void *))
{
    if (list->at)
        qsort(list->at, (size_t)list->count, size, compare);
}

void list_shrink(struct list *list, size_t size)
{
    list->capacity = list->count + 1;
    list->at = list_or_exit(realloc(list->at, (size_t)list->capacity * size));
}
