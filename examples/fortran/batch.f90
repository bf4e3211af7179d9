! Multiplies 1,024 pairs of 20 x 20 matrices in one call, and compares with the intrinsic matmul.
program batch
  use, intrinsic :: iso_c_binding, only: c_ptr
  use clhone
  implicit none
  integer, parameter :: n = 20, count = 1024
  real, allocatable :: a(:, :, :), b(:, :, :), c(:, :, :)
  type(c_ptr) :: runtime
  integer :: i

  allocate (a(n, n, count), b(n, n, count), c(n, n, count))
  call random_number(a)
  call random_number(b)

  call clhone_open(runtime)
  call clhone_matmul(runtime, a, b, c)
  call clhone_destroy(runtime)

  do i = 1, count
    if (.not. all(abs(c(:, :, i) - matmul(a(:, :, i), b(:, :, i))) < 1e-4)) error stop 'result: WRONG'
  end do
  print '(a)', 'result: correct'
end program
