/* What a setting may do to a program's results, and which one is fit to be exported. */
#ifndef NBC_ANALYSIS_ADVICE_SAFETY_H
#define NBC_ANALYSIS_ADVICE_SAFETY_H

#include "analysis/advice.h"
#include "data/profile_file.h"

enum risk {
    RISK_NONE,
    RISK_LAST_BITS,    /* of a floating-point sum */
    RISK_WRONG_RESULT, /* of a reduction whose operation does not commute */
};

/* `reductions` are a program's REDUCES_ flags. */
enum risk safety_risk(const struct variant *variant, int64_t reductions);

/* Those of all its ranks. A profile of version 1 does not tell, and may have sums that round. */
int64_t safety_reductions(const struct profile *profile);

/* What a row's settings gain, against the same call without them. */
struct estimate safety_own_gain(const struct variant_result *row);

/* The row of the cell where a winner's settings lose most, or NULL if they lose nowhere. */
const struct variant_result *safety_worst_loss(const struct advice *advice,
                                               const struct variant_result *winner);

/* Whether a row wins its cell, and has variables. */
bool safety_wins_with_settings(const struct variant_result *row);

/* Of the winners with settings that lose nowhere, the one that gains most over all the cells; or
 * NULL. It is only one, since the settings of two have never run together. */
const struct variant *safety_exported(const struct advice *advice);

#endif
