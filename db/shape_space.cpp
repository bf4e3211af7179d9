#include "db/shape_space.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "db/database.hpp"

namespace clhone::db {
namespace {

// A size's coordinate is a tiny float: six bits of exponent, then the leading bits of its mantissa.
constexpr int mantissa_bits = 9;
constexpr int coordinate_bits = 6 + mantissa_bits;
constexpr int max_cell_bits = 62;

std::int64_t at_least_one(const Size& size) { return std::max<std::int64_t>(size.value, 1); }

unsigned coordinate_of(const Size& size) {
  const auto value = static_cast<std::uint64_t>(at_least_one(size));
  const int zeros = std::countl_zero(value);
  const auto mantissa = static_cast<unsigned>((value << zeros << 1) >> (64 - mantissa_bits));
  return static_cast<unsigned>(63 - zeros) << mantissa_bits | mantissa;
}

/// The logarithm of the size at which a coordinate begins.
double logarithm_at(unsigned coordinate) {
  constexpr unsigned steps = 1U << mantissa_bits;
  return (coordinate >> mantissa_bits) + std::log2(1 + static_cast<double>(coordinate % steps) / steps);
}

int cell_bits(const std::vector<Size>& sizes) {
  return std::min(max_cell_bits, static_cast<int>(std::min(sizes.size(), max_indexed_sizes)) * coordinate_bits);
}

/// What a bit of a cell's number stands for, counting from the highest.
struct Cut {
  std::size_t size;
  unsigned coordinate_bit;
};

Cut cut_at(int depth, const std::vector<Size>& sizes) {
  const auto count = static_cast<int>(std::min(sizes.size(), max_indexed_sizes));
  return {static_cast<std::size_t>(depth % count), 1U << (coordinate_bits - 1 - depth / count)};
}

}  // namespace

double distance(const std::vector<Size>& a, const std::vector<Size>& b) {
  if (a.size() != b.size()) return std::numeric_limits<double>::infinity();
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto size_a = static_cast<double>(at_least_one(a[i]));
    const auto size_b = static_cast<double>(at_least_one(b[i]));
    sum += std::log2(std::max(size_a, size_b) / std::min(size_a, size_b));
  }
  return sum;
}

std::int64_t cell_of(const std::vector<Size>& sizes) {
  std::int64_t cell = 0;
  for (int depth = 0, bits = cell_bits(sizes); depth < bits; ++depth) {
    const Cut cut = cut_at(depth, sizes);
    cell = cell * 2 + ((coordinate_of(sizes[cut.size]) & cut.coordinate_bit) != 0 ? 1 : 0);
  }
  return cell;
}

Box::Box(const std::vector<Size>& target) : free_bits_(cell_bits(target)) {}

Box Box::half(int upper, const std::vector<Size>& target) const {
  const Cut cut = cut_at(cell_bits(target) - free_bits_, target);
  const unsigned middle = corner_[cut.size] | cut.coordinate_bit;
  Box box = *this;
  --box.free_bits_;
  if (upper != 0) {
    box.first_cell_ += std::int64_t{1} << box.free_bits_;
    box.corner_[cut.size] = static_cast<std::uint16_t>(middle);
  }
  if ((coordinate_of(target[cut.size]) >= middle) != (upper != 0)) {
    const double logarithm = std::log2(static_cast<double>(at_least_one(target[cut.size])));
    box.gaps_[cut.size] = static_cast<float>(std::abs(logarithm - logarithm_at(middle)));
  }
  return box;
}

double Box::distance_bound() const {
  constexpr double rounding_allowance = 1e-4;
  return std::accumulate(gaps_.begin(), gaps_.end(), -rounding_allowance);
}

}  // namespace clhone::db
