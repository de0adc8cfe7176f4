/* Tells when the times of a file operation are those of memory, and not of a disk. */
#ifndef NBC_REPORT_RUN_PAGE_CACHE_H
#define NBC_REPORT_RUN_PAGE_CACHE_H

#include "data/run.h"
#include "report/findings.h"

void page_cache_warn(struct findings *findings, const struct run *run, const struct series *series);

#endif
