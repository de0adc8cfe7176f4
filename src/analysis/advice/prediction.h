/* What a variant would save a program, from its profile and the cells that stand for its sites. It
 * is how a change of code is judged, which cannot be run (doc/advice.md). */
#ifndef NBC_ANALYSIS_ADVICE_PREDICTION_H
#define NBC_ANALYSIS_ADVICE_PREDICTION_H

#include "analysis/advice/cell_advice.h"
#include "analysis/profile/sites.h"

struct prediction {
    double saved_s;                 /* on the mean rank; NaN if no cell was measured under it */
    const struct site_result *site; /* where most of that is, or NULL */
};

struct prediction prediction_for(const struct variant *variant, const struct cell_advice *advice,
                                 const struct site_results *sites);

/* A cell speaks for sites within this factor, in size and in compute. */
#define PREDICTION_REACH 3.0

#endif
