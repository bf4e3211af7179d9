#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "clhone/clhone.hpp"
#include "src/device/opencl.hpp"

namespace clhone::test {

/// A GEMM call with buffers of random data that end at its last element. Whatever the call must not read is NaN: the
/// gaps of A and B, all of them where alpha is 0, and C where beta is 0.
class Product {
 public:
  /// One matrix, or batch of them, as the product sees it: after any transpose.
  // NOLINTNEXTLINE(bugprone-exception-escape): the bindings' moves may throw.
  struct Operand {
    [[nodiscard]] std::size_t index(std::int64_t matrix, std::int64_t row, std::int64_t column) const {
      return static_cast<std::size_t>(offset + matrix * batch_stride + row * row_stride + column * column_stride);
    }

    std::int64_t offset, row_stride, column_stride, batch_stride;
    std::vector<float> initial;
    cl::Buffer buffer;
  };

  Product(const cl::Context& context, const Gemm& shape, unsigned seed = 1);

  /// Compares with a plain loop in f64, and checks that the gaps are as they were.
  [[nodiscard]] testing::AssertionResult is_right(const std::vector<float>& result) const;
  /// The same for what C holds, read through the queue.
  [[nodiscard]] testing::AssertionResult is_right(const cl::CommandQueue& queue) const;
  /// The bits that C holds.
  [[nodiscard]] std::vector<std::uint32_t> bits(const cl::CommandQueue& queue) const;

  Gemm call;
  Operand a, b, c;
};

}  // namespace clhone::test
