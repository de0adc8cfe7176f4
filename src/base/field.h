/* Describes a member of a struct, so that one table can drive reading, writing and printing. */
#ifndef NBC_BASE_FIELD_H
#define NBC_BASE_FIELD_H

#include <stddef.h>
#include <stdint.h>

enum field_type {
    FIELD_COUNT,    /* int64_t, never negative */
    FIELD_OPTIONAL, /* int64_t; NONE is written as NA */
    FIELD_REAL,     /* double; NaN is written as NA */
    FIELD_TEXT,     /* const char *, never NULL */
};

enum { NONE = -1 };

struct field {
    const char *name; /* NULL ends a table */
    enum field_type type;
    size_t offset;
};

/* A field named after its member. */
#define FIELD(record, type, member) \
    { \
#member, FIELD_##type, offsetof(struct record, member) \
    }

/* A field with a name of its own. */
#define FIELD_AS(name, record, type, member) \
    { \
        name, FIELD_##type, offsetof(struct record, member) \
    }

#define FIELD_VALUE(type, field, record) (*(__typeof__(type) *)((char *)(record) + (field)->offset))

#endif
