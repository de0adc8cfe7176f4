/* NAME_advice.env: the advised variables, as lines for sh. */
#ifndef NBC_ADVISE_ENV_FILE_H
#define NBC_ADVISE_ENV_FILE_H

#include "advise/variants.h"

/* Writes those of one variant, just as it was run. With NONE, the file is empty. */
bool env_file_write(const char *name, const struct variants *variants, int64_t variant,
                    struct error *error);

#endif
