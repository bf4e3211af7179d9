#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "src/spec/instance.hpp"

namespace clhone {

/// Random test data for a problem, and its result in f64.
///
/// Along each size but the reduction, the data repeats with a prime period of its own. The result then repeats too,
/// so every element of a huge product is known for the price of a small one, while no tile size lines up with it.
class Reference {
 public:
  /// One period of a buffer, encoded as its elements are, the contiguous axis first.
  using Pattern = std::vector<std::byte>;
  struct Bounds {
    Pattern low;
    Pattern high;
  };

  Reference(const Instance& instance, std::uint64_t seed);

  /// For each of the view's axes; 1 past the last, and where the stride is 0.
  [[nodiscard]] std::array<std::int64_t, kMaxAxes> period_of(const View& view) const;
  [[nodiscard]] const Pattern& pattern(std::size_t buffer) const { return patterns_[buffer]; }

  /// Between which values each element of the output must lie.
  [[nodiscard]] Bounds bounds(std::complex<double> scales_sum, std::complex<double> scales_output) const;

 private:
  [[nodiscard]] Pattern make_pattern(const View& view, std::uint64_t seed) const;
  template <typename Number>
  void sum_products();

  Instance instance_;
  Sizes periods_;
  std::vector<Pattern> patterns_;
  std::vector<std::complex<double>> sums_;
  std::vector<double> magnitudes_;  ///< The same sums over absolute values.
};

}  // namespace clhone
