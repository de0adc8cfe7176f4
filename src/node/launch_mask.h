/* The CPU mask that the launcher gave this process. */
#ifndef NBC_NODE_LAUNCH_MASK_H
#define NBC_NODE_LAUNCH_MASK_H

/* With OMP_PROC_BIND, OMP_PLACES or GOMP_CPU_AFFINITY set, libgomp pins the first thread before
 * main. This undoes that. Call it before MPI_Init, whose threads inherit the mask. */
void launch_mask_restore(void);

#endif
