/* Each cell's position in its map: the times on the axes, and whether it speaks for its row. */
#ifndef NBC_ANALYSIS_RUN_AXES_H
#define NBC_ANALYSIS_RUN_AXES_H

#include "analysis/run/results.h"

/* Fills row_comm_us, column_comp_us, nearest_diagonal and on_size_curve of results that are in
 * order. */
void axes_measure(struct results *results);

#endif
