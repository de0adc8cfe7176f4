/* An advice file, with the results of all the launches that it names. */
#ifndef NBC_ANALYSIS_ADVICE_ADVICE_INPUT_H
#define NBC_ANALYSIS_ADVICE_ADVICE_INPUT_H

#include "analysis/advice/program_gains.h"
#include "analysis/profile/profile_results.h"
#include "analysis/run/results.h"

struct advice_input {
    struct advice_file tried;
    const char *folder; /* of the advice file */

    /* One for each launch, and empty where it gave none. */
    LIST(struct run) runs;
    LIST(struct results) results;
    LIST(struct program_time) times;

    struct profile_results first; /* of a program */
    struct words left_out;        /* why each file was that could not be read */
};

/* Release the input even after a failure. */
bool advice_input_read(const char *path, struct advice_input *input, struct error *error);
void advice_input_release(struct advice_input *input);

/* Reads the results of the first launch that has not been read. */
bool advice_input_read_next(struct advice_input *input, struct error *error);

/* Takes the last launch back. */
void advice_input_drop_last(struct advice_input *input);

const char *advice_input_path(struct advice_input *input, const struct launch *launch);

#endif
