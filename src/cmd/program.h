/* What all the programs do alike: help, version, and how they end. */
#ifndef NBC_CMD_PROGRAM_H
#define NBC_CMD_PROGRAM_H

#include "base/options.h"

struct program {
    const char *name;
    const char *usage; /* the help, above the options */
    const struct option_row *options;
};

/* Prints the help or the version if one was asked for, and says whether it did. */
bool program_informs(const struct program *program, const struct arguments *arguments);

/* The exit status for an outcome. */
int program_status(bool ok, const struct error *error);

/* The same, after printing the error. Output that could not be written is a failure too. */
int program_end(const struct program *program, bool ok, struct error *error);

#endif
