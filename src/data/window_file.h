/* How bench_nbc_advise has each run measure the same stretch of a program.
 *
 * It sets this variable for bench_nbc_profile. In the first run it is empty, and the profile gets
 * each rank's window by the count of its calls. In later runs it names a file with those counts.
 * Either way, the profile is written as soon as all ranks have passed the window. */
#ifndef NBC_DATA_WINDOW_FILE_H
#define NBC_DATA_WINDOW_FILE_H

#include "data/profile_file.h"

#define WINDOW_FILE_VARIABLE "BENCH_NBC_PROFILE_CALLS"

bool window_file_write(const char *path, const struct profile *profile, struct error *error);

/* Reads only that rank's line. Without one, the window never opens. */
struct window_calls window_file_read(const char *path, int64_t rank);

#endif
