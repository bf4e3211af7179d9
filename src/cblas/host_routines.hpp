#pragma once

#include "clhone/clhone.hpp"

namespace clhone::cblas {

/// The routine of that name in `CLHONE_HOST_BLAS`, else in the BLAS that the program would have called, else in one of
/// the usual ones. Null where none has it. Without `may_load`, no library is loaded for it.
void* find_host_routine(const char* symbol, bool may_load);

// The last resort, where the host has no BLAS: plain loops, for a valid call of one matrix.
void multiply_plainly(const Gemm& call, const void* a, const void* b, void* c);
void multiply_plainly(const Gemv& call, const void* a, const void* x, void* y);

}  // namespace clhone::cblas
