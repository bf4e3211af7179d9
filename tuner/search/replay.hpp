#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tuner/search/recorded_space.hpp"
#include "tuner/search/search.hpp"

namespace clhone::search {

struct ReplayOptions {
  Strategy strategy = Strategy::model;
  std::size_t trials = 100;
  /// The number of runs. Their seeds count up from `first_seed`.
  std::size_t seeds = 1;
  std::uint64_t first_seed = 0;
  /// How many candidates await their result at once.
  std::size_t in_flight = 1;
  /// The relative deviation of the times that the search is told: 0.03 is 3%.
  double noise = 0;
  /// Added parameters of four values each, which have no effect.
  std::size_t idle_parameters = 0;
};

struct ReplayResult {
  /// The best recorded time over the recorded time of the config that seemed fastest, or 0 if all failed. The mean
  /// over seeds.
  double fraction_of_optimum = 0;
  /// Of that mean; 0 for a single seed.
  double standard_error = 0;
  /// Processor time for one ask and its tell.
  double seconds_per_proposal = 0;
  /// `fraction_of_optimum` after each trial, up to the last that any run made.
  std::vector<double> fraction_by_trial;
};

/// Runs the search with a recording in place of a device. Throws `Error` for options out of range, and for a
/// recording so sparse that the search finds none of its configs.
[[nodiscard]] ReplayResult replay(const RecordedSpace& recorded, const ReplayOptions& options);

}  // namespace clhone::search
