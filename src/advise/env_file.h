/* NAME_advice.env: the winning variables, as lines for sh. */
#ifndef NBC_ADVISE_ENV_FILE_H
#define NBC_ADVISE_ENV_FILE_H

#include "advise/variants.h"
#include "analysis/advice.h"

/* Writes the variables of the variants that won some cell. Where two set one variable, the one that
 * gained the most has its way. With no winner, the file is empty. */
bool env_file_write_winners(const char *name, const struct variants *variants,
                            const struct advice *advice, struct error *error);

/* The same for variants that are given by their gains: 0 for one that did not win. */
bool env_file_write(const char *name, const struct variants *variants,
                    double gains[ADVICE_VARIANTS_MAX], struct error *error);

#endif
