#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clhone {

/// A problem in which one range stands for one or more of the sizes: "gemm:16..2048x16..2048x64".
class SizeRange {
 public:
  /// Nothing for a word without a range. Throws Error for a malformed range, or two that differ.
  static std::optional<SizeRange> in(std::string_view word);

  /// Rising and about evenly spaced in their logarithm, with both ends.
  [[nodiscard]] std::vector<std::int64_t> samples() const;
  [[nodiscard]] std::string word_at(std::int64_t size) const;

 private:
  std::vector<std::string> pieces_;  ///< The text around the ranges.
  std::int64_t first_ = 0;
  std::int64_t last_ = 0;
};

/// The least of the rising `sizes` from which `is_ahead` holds to the last; nothing where it fails at the last.
std::optional<std::int64_t> break_even(const std::vector<std::int64_t>& sizes,
                                       const std::function<bool(std::int64_t)>& is_ahead);
/// The size that halves the gap below the break-even point; nothing where there is no such gap.
std::optional<std::int64_t> next_bisection(const std::vector<std::int64_t>& sizes,
                                           const std::function<bool(std::int64_t)>& is_ahead);

}  // namespace clhone
