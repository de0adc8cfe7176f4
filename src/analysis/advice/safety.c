#include "analysis/advice/safety.h"

#include <string.h>

/* A loss this large counts even where its interval is wide. */
#define LARGE_LOSS_PERCENT (2 * STEP_WORTHWHILE_PERCENT)

/* A library chooses an algorithm that keeps the ranks' order where it must. One that is forced on
 * it may not. The first pattern that a variable's name matches counts. */
static const struct {
    const char *pattern;
    enum risk most;
} risks[] = {
    {"OMPI_MCA_coll_*reduce*", RISK_WRONG_RESULT},
    {"OMPI_MCA_coll_*scan*", RISK_WRONG_RESULT},
    {"OMPI_MCA_coll_*_rules_filename", RISK_WRONG_RESULT},
    {"MPIR_CVAR_*REDUCE*", RISK_WRONG_RESULT},
    {"MPIR_CVAR_*SCAN*", RISK_WRONG_RESULT},
    {"MPIR_CVAR_*TUNING_JSON_FILE", RISK_WRONG_RESULT},
    {"I_MPI_ADJUST_*REDUCE*", RISK_WRONG_RESULT},
    {"I_MPI_ADJUST_*SCAN*", RISK_WRONG_RESULT},
    /* These let another component choose. */
    {"OMPI_MCA_coll", RISK_LAST_BITS},
    {"OMPI_MCA_coll_*_priority", RISK_LAST_BITS},
    {"OMPI_MCA_coll_*_enable", RISK_LAST_BITS},
};

static enum risk risk_of_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(risks); i++)
        if (text_matches(name, (const char *const[]){risks[i].pattern, NULL}))
            return risks[i].most;
    return RISK_NONE;
}

enum risk safety_risk(const struct variant *variant, int64_t reductions)
{
    struct pool pool = {0};
    enum risk most = RISK_NONE;
    for (char *rest = text_format(&pool, "%s", variant->variables); rest;) {
        char *word = strsep(&rest, " ");
        word += *word == '\'';
        enum risk risk = strchr(word, '=') ? risk_of_name(strsep(&word, "=")) : RISK_NONE;
        most = risk > most ? risk : most;
    }
    text_release(&pool);
    return most == RISK_WRONG_RESULT && reductions & REDUCES_IN_ORDER ? RISK_WRONG_RESULT
           : most != RISK_NONE && reductions & REDUCES_WITH_ROUNDING  ? RISK_LAST_BITS
                                                                      : RISK_NONE;
}

int64_t safety_reductions(const struct profile *profile)
{
    int64_t reductions = profile->ranks.count ? 0 : REDUCES_WITH_ROUNDING;
    LIST_EACH (rank, profile->ranks)
        reductions |= rank->reductions;
    return reductions;
}

struct estimate safety_own_gain(const struct variant_result *row)
{
    return row->blocking ? row->blocking_gain_percent : row->plain_gain_percent;
}

const struct variant_result *safety_worst_loss(const struct advice *advice,
                                               const struct variant_result *winner)
{
    const struct variant_result *worst = NULL;
    LIST_EACH (row, advice->rows) {
        struct estimate gain = safety_own_gain(row);
        bool loses = gain.value <= -LARGE_LOSS_PERCENT ||
                     (gain.value <= -STEP_WORTHWHILE_PERCENT && gain.high < 0);
        if (row->variant == winner->variant && row->blocking == winner->blocking && loses &&
            (!worst || gain.value < safety_own_gain(worst).value))
            worst = row;
    }
    return worst;
}

bool safety_wins_with_settings(const struct variant_result *row)
{
    return row->chosen && row->decision == DECISION_CHANGE && *row->variables;
}

const struct variant *safety_exported(const struct advice *advice)
{
    double gains[ADVICE_VARIANTS_MAX] = {0};
    bool loses[ADVICE_VARIANTS_MAX] = {0};
    const struct variant *best = NULL;
    LIST_EACH (row, advice->rows)
        if (safety_wins_with_settings(row)) {
            gains[row->variant->index] += row->gain_percent.value;
            loses[row->variant->index] |= safety_worst_loss(advice, row) != NULL;
        }
    LIST_EACH (row, advice->rows)
        if (safety_wins_with_settings(row) && !loses[row->variant->index] &&
            (!best || gains[row->variant->index] > gains[best->index]))
            best = row->variant;
    return best;
}
