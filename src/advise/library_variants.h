/* Variants that only set a library's variables. */
#ifndef NBC_ADVISE_LIBRARY_VARIANTS_H
#define NBC_ADVISE_LIBRARY_VARIANTS_H

#include "advise/variants.h"

/* An eager limit above the first launch's sizes, for the transports that it had. */
void library_variants_add_eager_limit(struct variants *variants, const struct run *pilot);

/* Each algorithm that the library lists for the first launch's collectives. */
void library_variants_add_algorithms(struct variants *variants, const struct run *pilot);

/* The library's progress thread: as it is, and with a core of its own unless `spare_cpus` is NULL.
 */
void library_variants_add_thread(struct variants *variants, const char *spare_cpus,
                                 int64_t threads);

/* Adds a remark for each of a variant's variables that its launch shows the library not to know. */
void library_variants_check(struct variants *variants, int64_t variant, const struct run *launch);

#endif
