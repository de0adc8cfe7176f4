# NBC_HWLOC
# Sets HWLOC_CPPFLAGS and HWLOC_LIBS. Only the programs that pin threads link it.
AC_DEFUN([NBC_HWLOC], [
  AC_ARG_WITH([hwloc], [AS_HELP_STRING([--with-hwloc=PREFIX], [where hwloc is installed])])
  HWLOC_LIBS=-lhwloc
  AS_CASE([$with_hwloc], [/*], [
    HWLOC_CPPFLAGS="-I$with_hwloc/include"
    HWLOC_LIBS="-L$with_hwloc/lib -Wl,-rpath,$with_hwloc/lib -lhwloc"])
  nbc_saved_CPPFLAGS=$CPPFLAGS nbc_saved_LIBS=$LIBS
  CPPFLAGS="$HWLOC_CPPFLAGS $CPPFLAGS" LIBS="$HWLOC_LIBS $LIBS"
  AC_MSG_CHECKING([for hwloc 2.1 or later])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <hwloc.h>]],
      [[hwloc_topology_set_components(0, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "");]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     NBC_KEEP_CAUSE
     AC_MSG_ERROR([a program for hwloc 2.1 or later cannot be built:
$nbc_cause
Install libhwloc-dev (Debian, Ubuntu) or hwloc-devel (Fedora, RHEL), or give --with-hwloc=PREFIX.])])
  CPPFLAGS=$nbc_saved_CPPFLAGS LIBS=$nbc_saved_LIBS
  AC_SUBST([HWLOC_CPPFLAGS])
  AC_SUBST([HWLOC_LIBS])
])

# NBC_OPENMP
# Sets OPENMP_CFLAGS. The MPI wrapper links the OpenMP code, so it must have the same runtime.
AC_DEFUN([NBC_OPENMP], [
  AS_IF([test -z "$OPENMP_CFLAGS"], [
    AC_MSG_ERROR([$CC cannot build OpenMP programs.
Use gcc, or for clang install libomp-dev (Debian, Ubuntu) or libomp-devel (Fedora, RHEL).])])
  AC_LANG_CONFTEST([AC_LANG_SOURCE([[#include <omp.h>
int nbc_team(void) { int n = 0;
#pragma omp parallel
n = omp_get_num_threads();
return n; }]])])
  AC_RUN_LOG([$CC $CFLAGS $CPPFLAGS $OPENMP_CFLAGS -c conftest.c -o nbc_openmp.o])
  nbc_saved_LIBS=$LIBS
  LIBS="nbc_openmp.o $OPENMP_CFLAGS $LIBS"
  NBC_MPI_LINKS([nbc_openmp], [whether $MPICC links the OpenMP code of $CC], [int nbc_team(void);], [nbc_team();])
  LIBS=$nbc_saved_LIBS
  rm -f nbc_openmp.o
  AS_IF([test "$nbc_openmp" = no], [
    AC_MSG_ERROR([$MPICC cannot link OpenMP code built by $CC:
$nbc_cause
Set CC to the compiler that the wrapper uses, or tell the wrapper with OMPI_CC or MPICH_CC.])])
])
