#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tuner/search/search.hpp"

namespace clhone::search {

/// Describes the points of a space by numbers in 0..1, such that close points tend to run equally fast.
class Features {
 public:
  explicit Features(const Space& space);

  /// How much each feature is expected to matter before anything is measured.
  [[nodiscard]] std::vector<float> prior_weights() const;

  /// The features of the first point, then those of the second, and so on.
  [[nodiscard]] std::vector<float> encode(std::span<const Point> points) const;

  /// Counts only the parameters that mix powers of two with other sizes.
  [[nodiscard]] std::size_t count_powers_of_two(const Point& point) const;

  /// Sums over the parameters, from 0 for the middle of a list to 1 for either end.
  [[nodiscard]] double extremeness(const Point& point) const;

 private:
  enum class Kind { rank, power_of_two, alignment };

  struct Feature {
    Kind kind;
    std::size_t parameter;
    float prior_weight;
    std::vector<float> by_index;
  };

  /// Scales a feature to 0..1 and keeps it, unless it is constant.
  void add(Feature feature);

  std::vector<Feature> features_;
};

}  // namespace clhone::search
