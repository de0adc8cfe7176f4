/* The measured times that label the rows and columns of a map. */
#ifndef NBC_ANALYSIS_AXES_H
#define NBC_ANALYSIS_AXES_H

#include "analysis/results.h"

/* Fills row_comm_us and column_comp_us of results that are in order. */
void axes_measure(struct results *results);

#endif
