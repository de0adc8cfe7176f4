/* Command lines, parsed and explained from one table per program. */
#ifndef NBC_BASE_OPTIONS_H
#define NBC_BASE_OPTIONS_H

#include "base/error.h"
#include "base/list.h"

#include <stdio.h>

enum option_type {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char *, not empty */
    OPTION_TEXTS,    /* struct words; may be repeated */
    OPTION_CHOICE,   /* int64_t: the position of the word in `argument`, which reads "a|b|c" */
    OPTION_COUNT,    /* int64_t from `least` to `most` */
    OPTION_DURATION, /* int64_t, ns */
    OPTION_SIZE,     /* int64_t, bytes */
    OPTION_CUSTOM,   /* whatever `parse` makes of it */
};

struct words {
    LIST(const char *) list;
};

struct option_row {
    const char *name; /* without dashes; NULL ends the table */
    char letter;
    const char *argument, *help;
    enum option_type type;
    size_t offset; /* of the value in the program's settings */
    int64_t least, most;
    bool (*parse)(const char *text, void *value, struct error *error);
    const char *heading; /* starts a new part of the help */
};

/* What a command line holds beside its options. Release with options_release. */
struct arguments {
    bool help, version;
    struct words operands;
    struct words passed; /* the words that set options of the `passed` table */
    char **rest;         /* the words after "--", or NULL */
};

/* A table, and the settings that its offsets point into. */
struct option_set {
    const struct option_row *options;
    void *settings;
};

/* Options are spelled out in full, so that a later option never changes an old script's meaning.
 * `passed` may be empty; it names options that this program checks and then hands to another. */
bool options_parse(struct option_set own, struct option_set passed, char **argv,
                   struct arguments *arguments, struct error *error);
void options_release(struct arguments *arguments);

/* For a program whose "--" only ends the options: moves the rest to the operands. */
void options_end_at_operands(struct arguments *arguments);

void options_print(FILE *out, const struct option_row *options);

bool options_parse_count(const char *text, int64_t least, int64_t most, int64_t *value,
                         struct error *error);

#endif
