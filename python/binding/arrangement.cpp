#include "python/binding/arrangement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "src/spec/element_type.hpp"

namespace clhone::python {
namespace {

/// The most matrices whose offsets are listed: 2 GiB of them for each array.
constexpr std::int64_t kMaxListed = 1 << 28;

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values&&... values) {
  throw std::invalid_argument(fmt::format(format, std::forward<Values>(values)...));
}

std::string tuple_text(const Dimensions& shape) {
  return fmt::format("({}{})", fmt::join(shape.all(), ", "), shape.size() == 1 ? "," : "");
}

/// Its stride is in elements.
struct Axis {
  std::int64_t size = 1;
  std::int64_t stride = 0;
};

/// An array as a stack of matrices. A vector lacks its rows or its columns.
class Stack {
 public:
  Stack(const Strided& array, std::int64_t element_bytes, bool has_rows, bool has_columns)
      : array_(array), element_bytes_(element_bytes), matrix_axes_((has_rows ? 1 : 0) + (has_columns ? 1 : 0)) {
    if (has_rows) rows = axis(matrix_axes_);
    if (has_columns) columns = axis(1);
  }

  /// Counts from the innermost, which is 0. One that is broadcast has a stride of 0.
  [[nodiscard]] Axis batch_axis(std::size_t place) const { return axis(matrix_axes_ + 1 + place); }
  [[nodiscard]] std::size_t batch_axes() const { return array_.shape.size() - matrix_axes_; }

  [[nodiscard]] bool has_whole_strides() const {
    for (std::size_t place = 1; place <= array_.shape.size(); ++place) {
      if (array_.shape.from_end(place, 1) > 1 && array_.strides.from_end(place, 0) % element_bytes_ != 0) return false;
    }
    return true;
  }

  [[nodiscard]] bool lies_in(Layout layout) const {
    const auto [lines, along] = lines_in(layout);
    return (along.size == 1 || along.stride == 1) && (lines.size == 1 || lines.stride >= along.size);
  }

  [[nodiscard]] std::int64_t leading_dimension(Layout layout) const {
    const auto [lines, along] = lines_in(layout);
    return lines.size == 1 ? along.size : lines.stride;
  }

  Axis rows;
  Axis columns;

 private:
  [[nodiscard]] Axis axis(std::size_t from_end) const {
    const std::int64_t size = array_.shape.from_end(from_end, 1);
    return {size, size == 1 ? 0 : array_.strides.from_end(from_end, 0) / element_bytes_};
  }

  [[nodiscard]] std::pair<Axis, Axis> lines_in(Layout layout) const {
    return layout == Layout::row_major ? std::pair(rows, columns) : std::pair(columns, rows);
  }

  const Strided& array_;
  std::int64_t element_bytes_;
  std::size_t matrix_axes_;
};

/// Where one B serves matrices that follow each other row by row, they are one tall matrix, which is faster.
/// Returns how many of the innermost batch axes have become rows.
std::size_t fold_into_rows(Stack& a, const Stack& b, Stack& out) {
  std::size_t folded = 0;
  for (; folded < out.batch_axes() && b.batch_axis(folded).stride == 0; ++folded) {
    const std::int64_t size = out.batch_axis(folded).size;
    if (size == 1) continue;
    const auto taller = [&](Stack stack) -> std::optional<Axis> {
      const std::int64_t stride = stack.batch_axis(folded).stride;
      if (stack.rows.size > 1 && stride != stack.rows.size * stack.rows.stride) return std::nullopt;
      stack.rows = {stack.rows.size * size, stack.rows.size > 1 ? stack.rows.stride : stride};
      const bool fits = stack.lies_in(Layout::row_major) || stack.lies_in(Layout::column_major);
      return fits ? std::optional(stack.rows) : std::nullopt;
    };
    const std::optional<Axis> rows_of_a = taller(a);
    const std::optional<Axis> rows_of_out = taller(out);
    if (!rows_of_a || !rows_of_out) break;
    a.rows = *rows_of_a;
    out.rows = *rows_of_out;
  }
  return folded;
}

/// The one stride that leads through the batch axes from `first` on, if there is such a thing.
std::optional<std::int64_t> even_stride(const Stack& stack, const Stack& out, std::size_t first) {
  std::int64_t stride = 0;
  std::int64_t inner = 1;
  for (std::size_t place = first; place < out.batch_axes(); ++place) {
    const std::int64_t size = out.batch_axis(place).size;
    if (inner == 1) stride = stack.batch_axis(place).stride;
    if (stride < 0 || (size > 1 && stack.batch_axis(place).stride != stride * inner)) return std::nullopt;
    inner *= size;
  }
  return stride;
}

/// Lists the offset of each matrix from the lowest one, and returns the offset of that.
std::int64_t list_offsets(const Stack& stack, const Stack& out, std::size_t first, std::vector<std::int64_t>& list) {
  std::int64_t lowest = 0;
  for (std::size_t place = first; place < out.batch_axes(); ++place) {
    lowest += std::min<std::int64_t>(stack.batch_axis(place).stride, 0) * (out.batch_axis(place).size - 1);
  }
  list.push_back(-lowest);
  for (std::size_t place = first; place < out.batch_axes(); ++place) {
    const std::size_t inner = list.size();
    const std::int64_t stride = stack.batch_axis(place).stride;
    list.resize(inner * static_cast<std::size_t>(out.batch_axis(place).size));
    for (std::size_t i = inner; i < list.size(); ++i) list[i] = list[i - inner] + stride;
  }
  return lowest;
}

}  // namespace

void Dimensions::push_back(std::int64_t value) {
  if (size_ == kMaxDimensions) refuse("an array may have {} dimensions at most", kMaxDimensions);
  values_[size_++] = value;
}

Dimensions product_shape(const Dimensions& a, const Dimensions& b) {
  if (a.size() == 0 || b.size() == 0) refuse("{} is a scalar, but must have a dimension", a.size() == 0 ? "a" : "b");
  const std::int64_t rows_of_b = b.from_end(std::min<std::size_t>(b.size(), 2), 1);
  if (a.from_end(1, 1) != rows_of_b) {
    refuse("a has the shape {} and b {}, but their inner sizes {} and {} must be equal", tuple_text(a), tuple_text(b),
           a.from_end(1, 1), rows_of_b);
  }
  Dimensions shape;
  for (std::size_t place = std::max(a.size(), b.size()); place > 2; --place) {
    const std::int64_t of_a = a.from_end(place, 1);
    const std::int64_t of_b = b.from_end(place, 1);
    if (of_a != of_b && of_a != 1 && of_b != 1)
      refuse("a has the shape {} and b {}, whose stacks do not broadcast", tuple_text(a), tuple_text(b));
    shape.push_back(of_a == 1 ? of_b : of_a);
  }
  if (a.size() > 1) shape.push_back(a.from_end(2, 1));
  if (b.size() > 1) shape.push_back(b.from_end(1, 1));
  return shape;
}

Arrangement::Arrangement(Type type, const std::array<Strided, 3>& arrays, const std::array<std::int64_t, 3>& starts)
    : gemm{.type = type} {
  const Dimensions shape = product_shape(arrays[0].shape, arrays[1].shape);
  if (!std::ranges::equal(shape.all(), arrays[2].shape.all()))
    refuse("out has the shape {}, but the product has {}", tuple_text(arrays[2].shape), tuple_text(shape));
  if (std::ranges::count(shape.all(), 0) > 0) return;

  const std::int64_t bytes = element_types()[static_cast<std::size_t>(type)].bytes;
  const bool has_rows = arrays[0].shape.size() > 1;
  const bool has_columns = arrays[1].shape.size() > 1;
  std::array stacks{Stack(arrays[0], bytes, has_rows, true), Stack(arrays[1], bytes, true, has_columns),
                    Stack(arrays[2], bytes, has_rows, has_columns)};
  const Stack& out = stacks[2];
  const std::size_t folded = fold_into_rows(stacks[0], stacks[1], stacks[2]);
  gemm.m = out.rows.size;
  gemm.n = out.columns.size;
  gemm.k = stacks[0].columns.size;
  for (std::size_t place = folded; place < out.batch_axes(); ++place) gemm.batch *= out.batch_axis(place).size;
  gemm.layout = out.lies_in(Layout::row_major) ? Layout::row_major : Layout::column_major;
  const Layout other = gemm.layout == Layout::row_major ? Layout::column_major : Layout::row_major;

  const std::array matrices{&gemm.a, &gemm.b, &gemm.c};
  for (std::size_t i = gemm.k == 0 ? 2 : 0; i < stacks.size(); ++i) {
    const Stack& stack = stacks[i];
    const Layout layout = stack.lies_in(gemm.layout) ? gemm.layout : other;
    if (!stack.lies_in(layout) || !stack.has_whole_strides() || starts[i] % bytes != 0) {
      unfit |= 1U << i;
      continue;
    }
    if (layout != gemm.layout) (i == 0 ? gemm.transpose_a : gemm.transpose_b) = Transpose::yes;
    Matrix& matrix = *matrices[i];
    matrix.leading_dimension = stack.leading_dimension(layout);
    matrix.offset = starts[i] / bytes;
    if (gemm.batch == 1) continue;
    matrix.batch_stride = even_stride(stack, out, folded);
    if (matrix.batch_stride) continue;
    if (gemm.batch > kMaxListed)
      refuse("an unevenly spaced stack may have {} matrices at most, and this one has {}", kMaxListed, gemm.batch);
    matrix.offset += list_offsets(stack, out, folded, lists_[i]);
    matrix.batch_offsets = lists_[i];
  }
}

}  // namespace clhone::python
