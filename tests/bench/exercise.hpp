#pragma once

#include <cstddef>
#include <vector>

#include "src/spec/instance.hpp"
#include "tests/bench/peer.hpp"

namespace clhone::bench {

/// The routine that computes the problem. Throws Error where there is none.
Routine routine_of(const Problem& problem);

/// A problem with random inputs in [-1, 1), and sampled entries of its answer in f64.
class Exercise {
 public:
  explicit Exercise(const Problem& problem);

  [[nodiscard]] const Task& task() const { return task_; }

  /// The largest error among the samples, each relative to the sum of its terms' magnitudes, as in |A||B|.
  [[nodiscard]] double error_of(Runner& runner) const;
  /// With terms of either sign, that error does not grow with the length of the sum.
  [[nodiscard]] double tolerance() const { return 32 * instance_.output().type->rounding; }

 private:
  struct Sample {
    std::size_t first_byte = 0;
    double value = 0;
    double magnitude = 0;
  };

  [[nodiscard]] Sample sample_at(Sizes position) const;

  Instance instance_;
  Task task_;
  std::vector<Sample> samples_;
};

}  // namespace clhone::bench
