! Uses the Fortran module for tests that are written in C++.
module fortran_calls
  use, intrinsic :: iso_c_binding
  use clhone
  implicit none
contains
  type(c_ptr) function fortran_open() bind(c)
    call clhone_open(fortran_open)
  end function

  subroutine fortran_gemm(runtime, m, n, k, alpha, a, b, beta, c) bind(c)
    type(c_ptr), value :: runtime
    integer(c_int), value :: m, n, k
    real(c_float), value :: alpha, beta
    real(c_float) :: a(m, k), b(k, n), c(m, n)

    call clhone_matmul(runtime, a, b, c, alpha, beta)
  end subroutine

  subroutine fortran_gemv(runtime, m, n, alpha, a, x, incx, beta, y, incy) bind(c)
    type(c_ptr), value :: runtime, a, x, y
    integer(c_int), value :: m, n, incx, incy
    real(c_float), value :: alpha, beta
    type(clhone_gemv_call) :: call

    call = clhone_gemv_call(m=m, n=n, alpha=alpha, beta=beta)
    call%x%increment = incx
    call%y%increment = incy
    if (clhone_host_gemv(runtime, call, a, x, y) /= clhone_success) error stop 'clhone_host_gemv failed'
  end subroutine

  ! The number of the first check that fails, or 0.
  integer(c_int) function fortran_checks(runtime) bind(c)
    type(c_ptr), value :: runtime
    real(c_double) :: a(6, 5), b(3, 4, 2), c(5, 8, 2), y(6)
    real(c_double), allocatable :: no_columns(:, :), no_rows(:, :)
    complex(c_float_complex) :: u(2), v(1)
    complex(c_double_complex) :: w(1)
    character(:), allocatable :: variant, options
    character(200) :: message
    integer :: stat, match

    call random_number(a)
    call random_number(b)
    c = 7
    fortran_checks = 1
    call clhone_matmul(runtime, a(1::2, :), b, c(:, 2::2, :), transa='T')
    if (any(abs(c(:, 2::2, 2) - matmul(transpose(a(1::2, :)), b(:, :, 2))) > 1d-12)) return
    if (any(abs(c(:, 1::2, :) - 7) > 0)) return
    fortran_checks = 2
    call clhone_matmul(runtime, a, a(1, :), y, alpha=2d0)
    if (any(abs(y - 2*matmul(a, a(1, :))) > 1d-12)) return
    fortran_checks = 3
    u = [(1, 2), (3, 4)]
    call clhone_matmul(runtime, u, u, v, transa='c')
    call clhone_matmul(runtime, [(1d0, 2d0)], [(3d0, 4d0)], w)
    if (abs(v(1) - 30) + abs(w(1) - (-5, 10)) > 0) return
    fortran_checks = 4
    call clhone_matmul(runtime, a, b, c, stat=stat, errmsg=message)
    if (stat == 0 .or. message /= 'the shapes do not fit: op(a) is 6x5x1, op(b) is 3x4x2, c is 5x8x2') return
    fortran_checks = 5
    call clhone_lookup(runtime, 'gemm:64x64x64  ', variant, options, match)
    if (match /= clhone_match_default .or. len(variant) == 0 .or. index(options, '-D') == 0) return
    fortran_checks = 6
    call clhone_lookup(runtime, 'gemn:1', variant, options, match, stat, message)
    if (stat /= clhone_failure .or. index(message, 'gemn') == 0) return
    if (message /= clhone_last_error()) return
    fortran_checks = 7
    allocate (no_columns(6, 5:2), no_rows(5:2, 5))
    call clhone_matmul(runtime, no_columns, no_rows, a, stat=stat)
    if (stat /= clhone_success .or. any(abs(a) > 0)) return
    fortran_checks = 0
  end function
end module
