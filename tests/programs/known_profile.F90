! Ten reductions of 12 bytes, through the binding that BINDING names: 77, 90 or 2008.
module solver
#if BINDING == 2008
  use mpi_f08
  implicit none
  type(MPI_Request) :: request
#elif BINDING == 90
  use mpi
  implicit none
  integer :: request
#else
  implicit none
  include 'mpif.h'
  integer :: request
#endif
  integer :: error, mine(3) = 1, sums(3)
contains
  subroutine add_up
    call MPI_Iallreduce(mine, sums, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request, error) ! reduce
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end subroutine
end module

program known_profile
  use solver
  implicit none
  integer :: step

  call MPI_Init(error)
  do step = 1, 10
    call add_up
  end do
  call MPI_Finalize(error)
end program
