#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "tests/support/device/product.hpp"

namespace clhone::test {

/// A Product as a call on host arrays.
struct HostCall {
  HostCall(const cl::Context& context, const Gemm& shape, unsigned seed = 1)
      : product(context, shape, seed), call(shape), c(product.c.initial) {}

  [[nodiscard]] const float* a() const { return product.a.initial.data(); }
  [[nodiscard]] const float* b() const { return product.b.initial.data(); }
  [[nodiscard]] testing::AssertionResult is_right() const { return product.is_right(c); }

  Product product;
  Gemm call;
  std::vector<float> c;
};

}  // namespace clhone::test
