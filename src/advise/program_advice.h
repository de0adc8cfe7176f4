/* bench_nbc_advise --program: profiles the user's program, measures its sites' cells under each
 * variant, and times the program with the settings that promise most. */
#ifndef NBC_ADVISE_PROGRAM_ADVICE_H
#define NBC_ADVISE_PROGRAM_ADVICE_H

#include "advise/advisor.h"

/* `command` is split into words at blanks, with quotes and backslashes as in sh. Nothing is
 * expanded. */
bool program_advice_run(struct advisor *advisor, const char *command, struct error *error);

#endif
