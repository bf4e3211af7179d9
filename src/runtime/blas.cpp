#include "src/runtime/blas.hpp"

#include <algorithm>
#include <cstring>

namespace clhone {

Call call_of(const Gemm& gemm, const Operation& operation) {
  // As in reference BLAS, A and B are not read when alpha is 0, and C is left alone when it would not change.
  const std::int64_t k = gemm.alpha == 0 ? std::min<std::int64_t>(gemm.k, 0) : gemm.k;
  const std::int64_t batch = k == 0 && gemm.beta == 1 ? std::min<std::int64_t>(gemm.batch, 0) : gemm.batch;
  const float alpha = k == 0 ? 0 : gemm.alpha;

  Call call{Problem(operation), {}};
  const std::array<std::int64_t, 8> sizes_and_traits{gemm.m,
                                                     gemm.n,
                                                     k,
                                                     batch,
                                                     0,
                                                     gemm.transpose_a != Transpose::no,
                                                     gemm.transpose_b != Transpose::no,
                                                     gemm.layout != Layout::row_major};
  std::ranges::copy(sizes_and_traits, call.problem.values.begin());
  std::size_t buffer = 0;
  for (const Matrix* matrix : {&gemm.a, &gemm.b, &gemm.c}) {
    const std::size_t strides = operation.buffers[buffer].first_stride;
    call.problem.values[strides] = matrix->leading_dimension.value_or(kPacked);
    call.problem.values[strides + 1] = matrix->batch_stride.value_or(kPacked);
    call.operands.buffers[buffer++] = {matrix->buffer, matrix->offset};
  }
  std::memcpy(call.operands.scalars[0].data(), &alpha, sizeof alpha);
  std::memcpy(call.operands.scalars[1].data(), &gemm.beta, sizeof gemm.beta);
  return call;
}

}  // namespace clhone
