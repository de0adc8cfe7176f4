/* From places in the code to functions, files and lines. */
#ifndef NBC_DATA_SYMBOLS_H
#define NBC_DATA_SYMBOLS_H

#include "data/profile_file.h"

/* Names the frames of each module that has no names yet, and adds those of inlined functions. It
 * asks addr2line and nm, if they are on PATH. A module that has changed since the run stays as it
 * is, and so does an address that no symbol covers. */
void symbols_name_frames(struct profile *profile);

#endif
