/* The options of bench_nbc, which fill a struct settings. bench_nbc_advise passes them on. */
#ifndef NBC_CMD_RUN_OPTIONS_H
#define NBC_CMD_RUN_OPTIONS_H

#include "base/options.h"

extern const struct option_row run_options[];

#endif
