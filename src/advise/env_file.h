/* NAME_advice.env: the advised variables, as lines for sh. */
#ifndef NBC_ADVISE_ENV_FILE_H
#define NBC_ADVISE_ENV_FILE_H

#include "data/advice_file.h"

/* Writes those of one variant, just as it was run. With NULL, the file is empty. */
bool env_file_write(const char *name, const struct variant *variant, struct error *error);

#endif
