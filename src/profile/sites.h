/* This rank's call sites. The caller holds the recorder's lock. */
#ifndef NBC_PROFILE_SITES_H
#define NBC_PROFILE_SITES_H

#include "data/profile_file.h"

enum call_kind { KIND_BLOCKING, KIND_NONBLOCKING, KIND_PERSISTENT, KIND_COMPLETION };

struct call {
    const char *name;
    enum call_kind kind;
};

/* A place in the code, as it is the same on all ranks. */
struct location {
    char module[256]; /* the file's path; "" for none */
    int64_t offset;   /* of the call's last byte, as addr2line takes it */
    char symbol[96];  /* that the module exports, or "" */
    bool in_program;
};

/* Plain data, so that ranks can exchange it. */
struct site_record {
    char call[40];
    enum call_kind kind;
    struct location place;
    struct location caller; /* in the program, when the place is in a library */
    struct site_sums sums;
};

/* The first is for all the calls at sites past the limit. */
struct site_table {
    int64_t count;
    struct site_record at[PROFILE_SITES_MAX];
};

struct site_table *sites_table(void);

/* The site of a call whose wrapper has that return address and frame. Where that is in one of MPI's
 * own language bindings, it is the site of the call to those. */
struct site_record *sites_find(const struct call *call, void *return_address, void *frame);

#endif
