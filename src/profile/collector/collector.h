/* One process for each node, which writes what the node's ranks have counted. The ranks themselves
 * touch no file, so a slow or full disk cannot hold them up, and the collector outlives a rank that
 * is killed. It is started as profile/protocol.h says. */
#ifndef NBC_PROFILE_COLLECTOR_COLLECTOR_H
#define NBC_PROFILE_COLLECTOR_COLLECTOR_H

/* Returns at once in the process that called it, and in its child when the last rank has ended. */
int collector_main(const char *job);

#endif
