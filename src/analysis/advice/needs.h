/* The waits that a setting of the library may shorten, in a program or in the benchmark's cells. */
#ifndef NBC_ANALYSIS_ADVICE_NEEDS_H
#define NBC_ANALYSIS_ADVICE_NEEDS_H

#include "analysis/advice/known_settings.h"
#include "analysis/faster.h"
#include "analysis/profile/sites.h"

/* Two settings that save this much each are worth a change together. */
#define NEEDS_PERCENT_MIN (FASTER_WORTHWHILE_PERCENT / 2)

struct need {
    int calls;              /* HELPS_ flags */
    const char *collective; /* as in "bcast" or "ibcast" */
    int64_t bytes;          /* the largest size */
    double percent;         /* of the run */
};

/* Release with free(rows.at). */
struct needs {
    LIST(struct need) rows;
    bool one_host, shares_cores;
};

/* What a site's waiting costs the run, but for that for a late partner. */
double needs_percent(const struct site_result *site);

struct needs needs_of_program(const struct profile *profile, const struct site_results *sites);
struct needs needs_of_cells(const struct run *run, bool with_blocking);

#endif
