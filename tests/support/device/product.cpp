#include "tests/support/device/product.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <random>

#include "tests/support/device/on_device.hpp"

namespace clhone::test {
namespace {

constexpr float kGapOfOutput = -77;

/// The exact value of an element of C, and how far f32 arithmetic may stray from it.
struct Expected {
  double value = kGapOfOutput;
  double tolerance = 0;
};

Expected expected_at(const Product& product, std::int64_t matrix, std::int64_t row, std::int64_t column) {
  const Gemm& call = product.call;
  const float* a = product.a.initial.data();
  const float* b = product.b.initial.data();
  const double earlier =
      call.beta.real() == 0 ? 0 : call.beta.real() * double{product.c.initial[product.c.index(matrix, row, column)]};
  double sum = earlier;
  double magnitude = std::abs(earlier);
  for (std::int64_t depth = 0; depth < call.k && call.alpha.real() != 0; ++depth) {
    const double term =
        call.alpha.real() * a[product.a.index(matrix, row, depth)] * b[product.b.index(matrix, depth, column)];
    sum += term;
    magnitude += term < 0 ? -term : term;
  }
  // With terms of random sign the partial sums, and so the roundings, stay far below the magnitude.
  return {sum, 8 * FLT_EPSILON * magnitude};
}

}  // namespace

Product::Product(const cl::Context& context, const Gemm& shape, unsigned seed) : call(shape) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> any_value(-1, 1);
  const auto make = [&](Matrix& matrix, std::int64_t rows, std::int64_t columns, Transpose transpose, bool is_read) {
    const bool by_rows = (call.layout == Layout::row_major) == (transpose == Transpose::no);
    const std::int64_t leading = matrix.leading_dimension.value_or(by_rows ? columns : rows);
    Operand operand{matrix.offset, by_rows ? leading : 1, by_rows ? 1 : leading,
                    matrix.batch_stride.value_or(leading * (by_rows ? rows : columns))};
    const std::int64_t count = call.batch * rows * columns;
    operand.initial.assign(count == 0 ? 1 : operand.index(call.batch - 1, rows - 1, columns - 1) + 1,
                           &matrix == &call.c ? kGapOfOutput : NAN);
    for (std::int64_t i = 0; i < count; ++i) {
      operand.initial[operand.index(i / columns / rows, i / columns % rows, i % columns)] =
          is_read ? any_value(random) : NAN;
    }
    operand.buffer = upload(context, operand.initial);
    matrix.buffer = operand.buffer();
    return operand;
  };
  a = make(call.a, call.m, call.k, call.transpose_a, call.alpha.real() != 0);
  b = make(call.b, call.k, call.n, call.transpose_b, call.alpha.real() != 0);
  c = make(call.c, call.m, call.n, Transpose::no, call.beta.real() != 0);
}

testing::AssertionResult Product::is_right(const std::vector<float>& result) const {
  std::vector<Expected> expected(c.initial.size());
  for (std::int64_t i = 0; i < call.batch * call.m * call.n; ++i) {
    const std::int64_t matrix = i / call.n / call.m;
    const std::int64_t row = i / call.n % call.m;
    expected[c.index(matrix, row, i % call.n)] = expected_at(*this, matrix, row, i % call.n);
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto [value, tolerance] = expected[i];
    if (std::abs(result.at(i) - value) <= tolerance) continue;
    return testing::AssertionFailure() << "element " << i << " is " << result[i] << ", not " << value;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Product::is_right(const cl::CommandQueue& queue) const {
  return is_right(download(queue, c.buffer));
}

std::vector<std::uint32_t> Product::bits(const cl::CommandQueue& queue) const {
  const std::vector<float> values = download(queue, c.buffer);
  std::vector<std::uint32_t> result(values.size());
  std::ranges::transform(values, result.begin(), [](float value) { return std::bit_cast<std::uint32_t>(value); });
  return result;
}

}  // namespace clhone::test
