#pragma once

#include <cstddef>
#include <limits>

namespace clhone::search {

/// How one space has fared, which decides its share of the trials.
class Standing {
 public:
  void count_trial() { ++trials_; }

  /// A failure takes infinitely long.
  void observe(double seconds);

  /// Trials begun, whether or not they have ended.
  [[nodiscard]] std::size_t trials() const { return trials_; }
  [[nodiscard]] double best_seconds() const { return best_seconds_; }

  /// The space with the highest claim gets the next trial. The arguments are taken over all spaces.
  [[nodiscard]] double claim(double overall_best_seconds, std::size_t overall_trials) const;

 private:
  [[nodiscard]] double promise(double overall_best_seconds) const;

  std::size_t trials_ = 0;
  double failures_ = 0;
  double successes_ = 0;
  double best_seconds_ = std::numeric_limits<double>::infinity();
  double slowest_seconds_ = 0;
};

}  // namespace clhone::search
