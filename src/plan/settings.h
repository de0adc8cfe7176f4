/* What a user asked of a run. */
#ifndef NBC_PLAN_SETTINGS_H
#define NBC_PLAN_SETTINGS_H

#include "base/units.h"
#include "data/run.h"

/* The half-width that is sought by default; --quick seeks twice that. */
#define SETTINGS_PRECISION 0.05

enum progress_mode { PROGRESS_NONE, PROGRESS_POLL, PROGRESS_THREAD };

struct progress_setting {
    enum progress_mode mode;
    int64_t interval_ns;
};

struct compute_steps {
    struct steps times;
    bool match, given;
};

#define SETTINGS_DATATYPES "auto|byte|int|float|double"
enum datatype { DATATYPE_AUTO, DATATYPE_BYTE, DATATYPE_INT, DATATYPE_FLOAT, DATATYPE_DOUBLE };

#define SETTINGS_REDUCTIONS "sum|prod|min|max|band|bor|bxor"
enum reduction {
    REDUCTION_SUM,
    REDUCTION_PROD,
    REDUCTION_MIN,
    REDUCTION_MAX,
    REDUCTION_BAND,
    REDUCTION_BOR,
    REDUCTION_BXOR
};

enum { ROOT_ROTATING = -1, LOOP_MAX = 1000, COMMUNICATORS_MAX = 64, GRID_DIMENSIONS_MAX = 6 };

struct settings {
    const char *collectives, *calibration, *output, *replay, *kernel;
    struct steps comm_times, sizes;
    struct compute_steps compute;
    struct progress_setting progress;
    double precision;
    int64_t time_limit_ns, watchdog_ns, max_memory_bytes; /* 0 when not given, as is `threads` */
    int64_t threads, seed, loop, communicators, grid_dimensions, root;
    int64_t datatype, reduction;
    bool time_steps, quick, spare_core, persistent, in_place, strided, cold, uneven, no_check;
    bool resume, show_placement, list, dry_run;
};

struct settings settings_defaults(void);

/* Refuses options that contradict each other, then fills in the grid and the precision. */
bool settings_complete(struct settings *settings, struct error *error);

/* Adds the "setting" facts: all that a resumed run must agree on. */
void settings_record(const struct settings *settings, struct run *run);

/* As a user would type it: "poll:50us". */
const char *settings_progress_name(const struct settings *settings, struct pool *pool);

/* Word number `index` of "a|b|c". */
const char *settings_word(const char *choices, int64_t index, struct pool *pool);

#endif
