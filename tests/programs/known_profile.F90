! Ten reductions of 12 bytes, through the binding that BINDING names: 77, 90 or 2008.
program known_profile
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
  integer :: step, error, mine(3) = 1, sums(3)

  call MPI_Init(error)
  do step = 1, 10
    call MPI_Iallreduce(mine, sums, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request, error) ! reduce
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Finalize(error)
end program
