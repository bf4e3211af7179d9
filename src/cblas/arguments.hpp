#pragma once

#include "clhone/clhone.hpp"

// Checks arguments in the order of reference BLAS, and reports the first fault to xerbla as that does.
namespace clhone::cblas {

/// A CBLAS routine's symbol, such as "cblas_sgemm", or a Fortran one's, such as "sgemm_".
using Symbol = const char*;

// What is no such flag gives a value outside the enum, which the checks report.
Layout layout_of(int cblas_flag);
Transpose transpose_of(int cblas_flag);
Transpose transpose_of(const char* fortran_letter);

/// Every leading dimension is set; so is every batch stride, where the routine is a strided batch.
bool accept(Symbol routine, const Gemm& call);
bool accept(Symbol routine, const Gemv& call);

}  // namespace clhone::cblas
