/* What bench_nbc_profile and its preloaded library tell each other. */
#ifndef NBC_PROFILE_HANDOVER_H
#define NBC_PROFILE_HANDOVER_H

/* Variables: the profile's absolute path; the program's command; LD_PRELOAD as the user had it. */
#define HANDOVER_PATH "BENCH_NBC_PROFILE_PATH"
#define HANDOVER_COMMAND "BENCH_NBC_PROFILE_COMMAND"
#define HANDOVER_PRELOAD "BENCH_NBC_PROFILE_PRELOAD"

/* "DESCRIPTOR INODE" of a socket to a watcher, on the first rank only. The library sends a byte at
 * each stage. If the program ends before the last, the watcher says why there is no profile. */
#define HANDOVER_SOCKET "BENCH_NBC_PROFILE_SOCKET"

enum stage { STAGE_NONE, STAGE_LOADED, STAGE_STARTED, STAGE_SAID };

#endif
