#pragma once

#include <cstddef>
#include <vector>

#include "src/spec/instance.hpp"
#include "tests/bench/peer.hpp"

namespace clhone::bench {

/// The routine that computes the problem. Throws Error where there is none.
Routine routine_of(const Problem& problem);

/// What the inputs hold.
enum class Values {
  uniform,         ///< In [-1, 1).
  positive,        ///< In [0, 1).
  scaled_rows,     ///< The first input's rows run from 1e-30 to 1e30.
  scaled_columns,  ///< Its columns do, and the second's rows run the other way.
  cancelling,      ///< The second half of each sum undoes the first, but for a thousandth.
};

/// A problem with random inputs, and sampled entries of its answer in f64.
class Exercise {
 public:
  explicit Exercise(const Problem& problem, Values values = Values::uniform);

  [[nodiscard]] const Task& task() const { return task_; }

  /// The largest error among the samples, each relative to the sum of its terms' magnitudes, as in |A||B|.
  [[nodiscard]] double error_of(Runner& runner) const;
  [[nodiscard]] double tolerance() const { return tolerance_; }

 private:
  struct Sample {
    std::size_t first_byte = 0;
    double value = 0;
    double magnitude = 0;
  };

  [[nodiscard]] Sample sample_at(Sizes position) const;

  Instance instance_;
  Task task_;
  double tolerance_;
  std::vector<Sample> samples_;
};

}  // namespace clhone::bench
