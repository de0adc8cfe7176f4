/* The size and work that stand for a cell, whose visits may have had several. */
#ifndef NBC_ANALYSIS_RUN_CELL_MEDIANS_H
#define NBC_ANALYSIS_RUN_CELL_MEDIANS_H

#include "data/run.h"

/* The run's cells, each with the median size and work of its visits. Both are ones that were
 * measured, and what depends on them is scaled to match. Release with free. */
struct cell *cell_medians(const struct run *run);

#endif
