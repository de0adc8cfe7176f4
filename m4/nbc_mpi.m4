# NBC_MPI_LINKS(VARIABLE, WHAT, INCLUDES, CODE, [IF-SO], [IF-NOT])
# Whether CODE links with $MPICC. Features are found this way alone: programs may not run on a
# login node, and MPI_VERSION does not tell (Open MPI 5 says 3.1 and has persistent collectives).
AC_DEFUN([NBC_MPI_LINKS], [
  AC_MSG_CHECKING([$2])
  nbc_saved_CC=$CC
  CC=$MPICC
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>
$3]], [[$4]])], [$1=yes], [$1=no; NBC_KEEP_CAUSE])
  CC=$nbc_saved_CC
  AC_MSG_RESULT([$$1])
  AS_IF([test "$$1" = yes], [$5], [$6])
])

# NBC_MPI
# Finds the MPI compiler wrapper and what its library offers.
AC_DEFUN([NBC_MPI], [
  # A CC that is itself an MPI wrapper names the library.
  AS_IF([test -z "$MPICC"], [
    MPICC=$CC
    NBC_MPI_LINKS([nbc_mpi], [whether $CC is an MPI compiler], [], [MPI_Init(0, 0);], [],
      [AS_CASE([$CC], [*mpicc*|*mpiicc*|*mpiicx*], [], [MPICC=])])])
  AC_CHECK_PROGS([MPICC], [mpicc mpicc.openmpi mpicc.mpich mpiicx], [$CC])
  NBC_MPI_LINKS([nbc_mpi], [whether $MPICC links MPI 3 programs], [],
    [MPI_Request request; MPI_Ibarrier(MPI_COMM_WORLD, &request);], [],
    [AS_CASE([$nbc_cause], [*mpi.h*|*MPI_Ibarrier*|*"not found"*],
      [AC_MSG_ERROR([no MPI 3 library was found with '$MPICC':
$nbc_cause
Install libopenmpi-dev or libmpich-dev (Debian, Ubuntu) or openmpi-devel (Fedora, RHEL), load your
MPI module, or name the wrapper with MPICC=. For reports and graphs alone, use --without-mpi.])],
      [AC_MSG_ERROR(['$MPICC' cannot build an MPI program with CFLAGS='$CFLAGS' and LDFLAGS='$LDFLAGS':
$nbc_cause
Check those flags. With -static, MPI and all that it needs must be there as static libraries.])])])
  NBC_MPI_LINKS([nbc_persistent], [for persistent collectives], [],
    [MPI_Request request; MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
     MPI_Neighbor_alltoallw_init(0, 0, 0, 0, 0, 0, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);],
    [AC_DEFINE([HAVE_MPI_PERSISTENT], [1], [MPI 4 persistent collectives link.])],
    [NBC_MPI_LINKS([nbc_persistent], [for persistent collectives as MPIX_], [#include <mpi-ext.h>],
      [MPI_Request request; MPIX_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);],
      [AC_DEFINE([HAVE_MPIX_PERSISTENT], [1], [Open MPI's MPIX_ persistent collectives link.])])])
  NBC_MPI_LINKS([nbc_large], [for large counts], [],
    [MPI_Request request; MPI_Ibcast_c(0, 0, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
     MPI_Bcast_init_c(0, 0, MPI_BYTE, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);],
    [AC_DEFINE([HAVE_MPI_LARGE_COUNTS], [1], [The _c calls of MPI 4 link.])])
  NBC_MPI_LINKS([nbc_partitioned], [for partitioned transfers], [], [MPI_Pready(0, MPI_REQUEST_NULL);],
    [AC_DEFINE([HAVE_MPI_PARTITIONED], [1], [MPI 4 partitioned transfers link.])])
  NBC_MPI_LINKS([nbc_isendrecv], [for MPI_Isendrecv], [],
    [MPI_Request request; MPI_Comm copy;
     MPI_Isendrecv_replace(0, 0, MPI_BYTE, 0, 0, 0, 0, MPI_COMM_WORLD, &request);
     MPI_Comm_idup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &copy, &request);],
    [AC_DEFINE([HAVE_MPI_ISENDRECV], [1], [MPI_Isendrecv and MPI_Comm_idup_with_info link.])])
  NBC_MPI_LINKS([nbc_tools], [for MPI_T], [], [int count; MPI_T_cvar_get_num(&count);],
    [AC_DEFINE([HAVE_MPI_T], [1], [The library lists its settings.])])
  NBC_MPI_LINKS([nbc_preinit], [whether programs may have a .preinit_array],
    [static void early(void) {}
     __attribute__((section(".preinit_array"), used)) static void (*const hook)(void) = early;], [],
    [AC_DEFINE([HAVE_PREINIT_ARRAY], [1], [Code can run before the constructors of libraries.])])

  # The launcher that goes with the wrapper, for the tests and for hints.
  AS_IF([test -z "$MPIEXEC"], [
    MPIEXEC=`AS_ECHO(["$MPICC"]) | sed -n 's,mpi[[a-z]]*\(\.[[a-z]]*\)*$,mpiexec\1,p'`
    : "${MPIEXEC:=mpiexec}"])
  AC_DEFINE_UNQUOTED([MPIEXEC], ["$MPIEXEC"], [The launcher that hints name.])
])
