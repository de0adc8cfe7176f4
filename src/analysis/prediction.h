/* What each variant would save a program, from its profile and the cells that stand for its sites,
 * and what it saved when the program was timed (doc/profile.md). */
#ifndef NBC_ANALYSIS_PREDICTION_H
#define NBC_ANALYSIS_PREDICTION_H

#include "analysis/advice/safety.h"
#include "analysis/profile/sites.h"

/* Seconds are those of the mean rank. */
struct prediction {
    const struct variant *variant;
    bool changes_code;
    double predicted_s;
    const struct site_result *site; /* where most of that is */
    int64_t runs;                   /* of the program, each beside one without the variant */
    bool failed;
    enum risk risk;
    struct estimate measured_s, measured_percent;
    bool chosen;
};

/* One for each variant but the plain one, the largest prediction first. Release with free(rows.at).
 */
struct predictions {
    LIST(struct prediction) rows;
};

/* `run_s` has the time of each of the advice file's launches that is a run of the program, and else
 * NaN. */
void predictions_build(const struct advice_file *tried, const struct advice *advice,
                       const struct site_results *sites, int64_t reductions, const double *run_s,
                       struct predictions *predictions);

/* Whether it is worth running the program for. */
bool predictions_worth_timing(const struct prediction *prediction,
                              const struct site_results *sites);

/* Sites within this factor of a cell, in size and in compute, share it. */
#define PREDICTION_SAME_CELL 1.5

#endif
