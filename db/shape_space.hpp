#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "db/records.hpp"

// Shapes as points in a space of logarithms, cut into cells that are numbered along a Z-order curve. Each bit of a
// cell's number halves one size's range, the sizes taking turns, so cells that share leading bits form a box, and an
// ordinary sorted index serves as a k-d tree. The numbering is part of the file format, and uses integers alone.

namespace clhone::db {

/// Sizes past these count towards distance, but not towards the cell.
inline constexpr std::size_t max_indexed_sizes = 8;

std::int64_t cell_of(const std::vector<Size>& sizes);

/// The cells that share some leading bits.
class Box {
 public:
  /// The whole space of shapes with as many sizes as `target`, to which distances are measured.
  explicit Box(const std::vector<Size>& target);

  [[nodiscard]] std::int64_t first_cell() const { return first_cell_; }
  [[nodiscard]] std::int64_t last_cell() const { return first_cell_ + ((std::int64_t{1} << free_bits_) - 1); }
  [[nodiscard]] bool is_one_cell() const { return free_bits_ == 0; }

  /// The lower (0) or upper (1) half.
  [[nodiscard]] Box half(int upper, const std::vector<Size>& target) const;

  /// Less than the distance from the target to any shape inside.
  [[nodiscard]] double distance_bound() const;

 private:
  std::int64_t first_cell_ = 0;
  int free_bits_;
  std::array<std::uint16_t, max_indexed_sizes> corner_{};
  std::array<float, max_indexed_sizes> gaps_{};
};

}  // namespace clhone::db
