/* What each variant saved a program, in the program's own runs. */
#ifndef NBC_ANALYSIS_ADVICE_PROGRAM_GAINS_H
#define NBC_ANALYSIS_ADVICE_PROGRAM_GAINS_H

#include "analysis/advice/known_settings.h"
#include "analysis/advice/timings.h"
#include "data/profile_file.h"

/* One run. Seconds are those of the mean rank, and NaN for a launch that is no timed run. */
struct program_time {
    double run_s, waiting_s;
};

struct program_gain {
    const struct variant *variant;
    const struct candidate *runs;
    enum risk risk;
    bool failed, chosen;
    struct gain gain;
    struct estimate saved_s;
};

/* A row and a candidate for each variant, in their order. */
struct program_gains {
    LIST(struct program_gain) rows;
    struct timings timings;
};

/* `times` has one for each of the advice file's launches. `first` is the first run's profile. */
void program_gains_build(const struct advice_file *tried, const struct program_time *times,
                         const struct profile *first, struct program_gains *gains);
void program_gains_release(struct program_gains *gains);

/* The confirming pass whose two runs are nearest to the winner's gain. */
int64_t program_gains_typical_pass(const struct program_gains *gains);

#endif
