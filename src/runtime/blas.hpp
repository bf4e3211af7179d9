#pragma once

#include "clhone/clhone.hpp"
#include "src/launch/operands.hpp"
#include "src/spec/problem.hpp"

namespace clhone {

struct Call {
  Problem problem;
  Operands operands;
};

/// A BLAS call in the terms of kernels/gemm/operation.toml, whose order of names it follows.
Call call_of(const Gemm& gemm, const Operation& operation);

}  // namespace clhone
