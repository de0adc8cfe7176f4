/* Rank 0's files during a run: what it reads before measuring, and the raw file as it grows. */
#ifndef NBC_CMD_JOURNAL_H
#define NBC_CMD_JOURNAL_H

#include "data/store.h"
#include "plan/executor.h"
#include "plan/settings.h"

struct journal {
    struct run *run;
    struct run replay; /* empty without --replay */
    struct store store;
    struct record_cursor cursor;
    const char *path;
    int64_t origin_ns; /* this process's clock at the run's time 0 */
    int64_t told_ns;
    struct pool pool;
};

/* Reads the calibration and any run to replay, then opens the output and writes its header.
 * With --resume, the run is replaced by the one on disk. `launch_ns` is when this process began. */
bool journal_open(struct journal *journal, const struct settings *settings, struct run *run,
                  int64_t launch_ns, struct error *error);

/* Makes the journal save the executor's rounds and print its progress. */
void journal_listen(struct journal *journal, struct executor *executor);

/* Prints the results, as read back from the file. */
bool journal_summarize(const struct journal *journal, struct error *error);

bool journal_close(struct journal *journal, struct error *error);

#endif
