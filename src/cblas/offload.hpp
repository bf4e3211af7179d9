#pragma once

#include "clhone/clhone.hpp"

namespace clhone::cblas {

// These run a valid call on the device, where `CLHONE_OFFLOAD` and the break-even send it there.
// False where the host must compute it, and then the arrays still hold all that it reads.
bool offload(const Gemm& call, const void* a, const void* b, void* c) noexcept;
bool offload(const Gemv& call, const void* a, const void* x, void* y) noexcept;

}  // namespace clhone::cblas
