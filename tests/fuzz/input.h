/* Gives a fuzzer's bytes a path, since the readers take one. */
#ifndef NBC_TESTS_FUZZ_INPUT_H
#define NBC_TESTS_FUZZ_INPUT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline const char *input_path(const uint8_t *data, size_t size)
{
    static char path[32];
    static int file = -1;
    if (file < 0)
        snprintf(path, sizeof path, "/proc/self/fd/%d", file = memfd_create("input", 0));
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        abort();
    return path;
}

#endif
