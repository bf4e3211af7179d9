#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace clhone {

/// Matrices in host memory, as lines of adjacent elements. A vector is lines of one element. Counts are in elements.
struct HostBlock {
  std::byte* first = nullptr;
  std::int64_t element_bytes = 1;
  std::int64_t length = 0;  ///< Of a line.
  std::int64_t lines = 1;
  std::int64_t matrices = 1;
  std::int64_t line_stride = 0;  ///< Negative for a vector that runs backwards.
  std::int64_t matrix_stride = 0;
  std::span<const std::int64_t> places{};  ///< In place of `matrix_stride`: where each matrix starts.

  [[nodiscard]] std::int64_t packed_bytes() const { return length * lines * matrices * element_bytes; }
  [[nodiscard]] std::byte* lowest() const;
  /// From the lowest element to past the highest.
  [[nodiscard]] std::int64_t span_bytes() const;
  /// Whether a byte belongs to both. Blocks that only interleave do not overlap.
  [[nodiscard]] bool overlaps(const HostBlock& other) const;

  // These copy the bytes [from, from + packed.size()) of the block as it would be without gaps.
  void gather(std::int64_t from, std::span<std::byte> packed) const;
  void scatter(std::int64_t from, std::span<const std::byte> packed) const;
};

}  // namespace clhone
