#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "src/spec/config.hpp"
#include "src/spec/instance.hpp"
#include "src/spec/scope.hpp"

namespace clhone {

/// Predicts how long parts of a problem take under one config, and cuts the problem to fit a time.
class Slicer {
 public:
  Slicer(const Instance& instance, const Tiling& tiling, std::int64_t compute_units);
  Slicer(const Instance& instance, const Config& config, const DeviceInfo& device);

  /// In units that take the same time whatever the sizes: the work of the busiest compute unit, where each takes
  /// whole tiles of the output in turn.
  [[nodiscard]] double cost(const Sizes& sizes) const;

  /// The largest slice that costs at most `budget`, or else the smallest there is. The output is cut first, down to
  /// a tile for each compute unit; then the reduction, at multiples of its tile; then the tiles themselves.
  [[nodiscard]] Sizes slice(double budget) const;

  /// Halves a slice, each time along the size where that costs least, until it needs at most `cap` of scratch or
  /// no halving helps.
  [[nodiscard]] Sizes within(std::int64_t cap, Sizes slice,
                             const std::function<std::int64_t(const Sizes&)>& scratch_of) const;

  /// The smallest part of the problem that a program built for the whole can run.
  [[nodiscard]] Sizes smallest() const;
  /// A part that is twice as long along the size that has the fewest tiles; nothing for the whole problem.
  [[nodiscard]] std::optional<Sizes> doubled(Sizes sizes) const;

  /// Over two tiles along each size where that is not too long, and as ragged as the whole.
  [[nodiscard]] Sizes ragged_sample() const;

 private:
  [[nodiscard]] double tiles_in(const Sizes& sizes) const;
  /// Of those that share a tile, the ones that have some of this much of the reduction.
  [[nodiscard]] double busy_groups(const Sizes& sizes) const;
  [[nodiscard]] Sizes output_of_at_most(double tiles) const;

  Sizes whole_;
  Sizes tile_;
  Sizes grain_;
  Sizes step_;                       ///< Multiples of both the tile and the grain.
  std::vector<std::size_t> output_;  ///< The output's sizes, the contiguous one first.
  std::optional<std::size_t> reduction_;
  double compute_units_;
  std::int64_t groups_;
};

}  // namespace clhone
