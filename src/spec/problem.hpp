#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "src/spec/operation.hpp"

namespace clhone {

class Catalog;

/// Kernels may hold a size, plus a tile, in an int.
inline constexpr std::int64_t kMaxSize = 2'000'000'000;
/// Alignments are counted in elements, up to this many.
inline constexpr std::int64_t kMaxAlignment = 16;
/// A stride that leaves no gap.
inline constexpr std::int64_t kPacked = std::numeric_limits<std::int64_t>::min();
/// In place of a buffer's last stride: the call lists where each step along that axis starts.
inline constexpr std::int64_t kListed = kPacked + 1;

/// The largest power of two, up to kMaxAlignment, that divides `elements`.
constexpr std::int64_t alignment_of(std::int64_t elements) {
  const std::int64_t bits = elements | kMaxAlignment;
  return bits & -bits;
}

/// An operation with its sizes, traits and strides as the caller put them, not yet checked.
struct Problem {
  /// Default sizes or else 1, default traits, and packed, aligned buffers.
  explicit Problem(const Operation& of);

  const Operation* operation;
  /// In the order of the operation's names; a trait is the index of its value.
  std::array<std::int64_t, kMaxProblemValues> values{};

  bool operator==(const Problem&) const = default;
};

/// Reads "gemm:64x64x64,transb=t" or "gemm:m=64,n=64,k=64", in any letter case and with spaces. Throws Error.
Problem parse_problem(std::string_view word, Catalog& catalog);

/// The shortest word that gives the problem back.
std::string to_string(const Problem& problem);

/// The problem with packed, aligned buffers: the one that it is tuned as.
Problem without_layout(const Problem& problem);

}  // namespace clhone
