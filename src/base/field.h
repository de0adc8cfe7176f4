/* Describes a member of a struct, so that one table can drive reading, writing and printing. */
#ifndef NBC_BASE_FIELD_H
#define NBC_BASE_FIELD_H

#include <stddef.h>
#include <stdint.h>

#if __FINITE_MATH_ONLY__
#error "NaN stands for an unknown figure here. Compile with -fno-fast-math."
#endif

enum field_type {
    FIELD_COUNT,    /* int64_t, never negative */
    FIELD_OPTIONAL, /* int64_t; NONE is written as NA */
    FIELD_REAL,     /* double; NaN is written as NA */
    FIELD_TEXT,     /* const char *, never NULL */
    FIELD_ORDER, /* unsigned char[4] that holds 0 to 3 in some order; written as "4213", from 1 */
};

#define FIELD_TYPE_COUNT int64_t
#define FIELD_TYPE_TEXT const char *

enum { NONE = -1 };

struct field {
    const char *name; /* NULL ends a table */
    enum field_type type;
    size_t offset;
    int since; /* the format version that added it; in older files it reads as 0 or "" */
};

/* A field with a name of its own. */
#define FIELD_AS(label, record, kind, member) \
    { \
        .name = (label), .type = FIELD_##kind, .offset = offsetof(struct record, member) \
    }

/* A field named after its member. */
#define FIELD(record, kind, member) FIELD_AS(#member, record, kind, member)

#define FIELD_SINCE(version, record, kind, member) \
    { \
        .name = #member, .type = FIELD_##kind, .offset = offsetof(struct record, member), \
        .since = (version) \
    }

#define FIELD_VALUE(type, field, record) (*(__typeof__(type) *)((char *)(record) + (field)->offset))

#endif
