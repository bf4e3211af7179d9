! Square products through the Fortran module, for bench_interfaces.
module fortran_products
  use, intrinsic :: iso_c_binding
  use clhone
  implicit none
contains
  integer(c_int) function fortran_on_buffers(runtime, queue, n, a, b, c) bind(c)
    type(c_ptr), value :: runtime, queue, a, b, c
    integer(c_int), value :: n

    fortran_on_buffers = clhone_gemm(runtime, queue, &
      clhone_gemm_call(m=n, n=n, k=n, a=clhone_matrix(a), b=clhone_matrix(b), c=clhone_matrix(c)), 0)
  end function

  subroutine fortran_on_arrays(runtime, n, a, b, c) bind(c)
    type(c_ptr), value :: runtime
    integer(c_int), value :: n
    real(c_float) :: a(n, n), b(n, n), c(n, n)

    call clhone_matmul(runtime, a, b, c)
  end subroutine
end module
