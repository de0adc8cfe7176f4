/* Durations, sizes and lists of them, as users type and read them. */
#ifndef NBC_BASE_UNITS_H
#define NBC_BASE_UNITS_H

#include "base/error.h"

#include <stdint.h>

#define KIB INT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)

enum { AXIS_VALUES_MAX = 64 };

/* Ascending, without repeats. */
struct axis {
    int64_t at[AXIS_VALUES_MAX];
    int count;
};

typedef bool units_parser(const char *text, int64_t *value, struct error *error);

/* "2ms", "1.5s", "10min": from 1 ns to 1000 h. The unit is required. */
units_parser units_parse_duration;

/* "512", "4K", "1.5MiB": from 1 byte to 1024 TiB. Multiples are powers of 1024. */
units_parser units_parse_size;

/* Adds values and doubling ranges with commas between: "2ms", "1ms,4ms", "125us:16ms". */
bool units_parse_axis(const char *text, units_parser *parse, struct axis *axis,
                      struct error *error);

/* A stretch of a run. Its end is -1 where it has none. */
struct window {
    int64_t from_ns, to_ns;
};

/* "30s:60s". Either end may be left out, and the start may be 0. */
bool units_parse_window(const char *text, struct window *window, struct error *error);

/* Returned by value, so that `units_size(n).text` can stand in an argument list. */
struct label {
    char text[32];
};

/* Three significant digits and a unit: "125 us", "47.5 KiB". */
struct label units_duration(double ns);
struct label units_size(double bytes);

/* ISO 8601, in UTC, to the millisecond. */
struct label units_date(int64_t unix_ns);

#endif
