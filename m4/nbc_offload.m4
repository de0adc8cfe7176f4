# NBC_OFFLOAD
# With OFFLOAD_CFLAGS, makes sure that a target region compiles with $CC and links with $MPICC.
AC_DEFUN([NBC_OFFLOAD], [
  AS_IF([test -n "$OFFLOAD_CFLAGS"], [
    AC_LANG_CONFTEST([AC_LANG_SOURCE([[#include <omp.h>
int nbc_target(void) { int n = 0;
omp_target_free(omp_target_alloc(1, 0), 0);
#pragma omp target map(tofrom : n)
n = omp_is_initial_device();
return n; }]])])
    AS_IF([$CC $CFLAGS $CPPFLAGS $OPENMP_CFLAGS $OFFLOAD_CFLAGS -c conftest.c -o nbc_offload.o 2>conftest.err], [], [
      nbc_cause=`head -n 3 conftest.err`
      AC_MSG_ERROR([$CC cannot compile a target region with OFFLOAD_CFLAGS='$OFFLOAD_CFLAGS':
$nbc_cause
Give the offload flags of that compiler, or leave OFFLOAD_CFLAGS out to build without devices.])])
    nbc_saved_LIBS=$LIBS
    LIBS="nbc_offload.o $OPENMP_CFLAGS $OFFLOAD_CFLAGS $LIBS"
    NBC_MPI_LINKS([nbc_offload], [whether $MPICC links target regions], [int nbc_target(void);], [nbc_target();])
    LIBS=$nbc_saved_LIBS
    rm -f nbc_offload.o
    AS_IF([test "$nbc_offload" = no], [
      AC_MSG_ERROR([$MPICC cannot link a target region with OFFLOAD_CFLAGS='$OFFLOAD_CFLAGS':
$nbc_cause
Install the compiler's offload parts, and have the wrapper use $CC by exporting OMPI_CC or MPICH_CC.])])
    AC_DEFINE([HAVE_OFFLOAD], [1], [OpenMP target regions are built for a device.])
  ])
])
