#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "clhone/clhone.hpp"

namespace clhone::python {

/// As many as a NumPy array may have.
inline constexpr std::size_t kMaxDimensions = 64;

/// A shape, or its strides. Kept off the heap, as a call has six.
class Dimensions {
 public:
  void push_back(std::int64_t value);

  [[nodiscard]] std::span<const std::int64_t> all() const { return {values_.data(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Counts from the last, which is 1. In front of the first is `otherwise`.
  [[nodiscard]] std::int64_t from_end(std::size_t place, std::int64_t otherwise) const {
    return place <= size_ ? values_[size_ - place] : otherwise;
  }

 private:
  std::array<std::int64_t, kMaxDimensions> values_;
  std::size_t size_ = 0;
};

/// Where the elements of an array lie, in bytes.
struct Strided {
  Dimensions shape;
  Dimensions strides;
};

/// The shape of `a @ b`, by NumPy's rules. Throws std::invalid_argument where there is none.
Dimensions product_shape(const Dimensions& a, const Dimensions& b);

/// `out = a @ b` as one batched GEMM on the arrays as they lie. Throws std::invalid_argument for shapes that do not
/// fit.
class Arrangement {
 public:
  /// `starts` are those of the arrays' first elements, in bytes.
  Arrangement(Type type, const std::array<Strided, 3>& arrays, const std::array<std::int64_t, 3>& starts);
  Arrangement(const Arrangement&) = delete;
  Arrangement& operator=(const Arrangement&) = delete;

  /// Without buffers or scalars. An offset is negative where an array runs backwards from a start of 0.
  Gemm gemm;
  /// A bit for each of a, b and out whose strides BLAS cannot express. The call is of no use unless this is 0.
  unsigned unfit = 0;

 private:
  std::array<std::vector<std::int64_t>, 3> lists_;
};

}  // namespace clhone::python
