#include "tuner/search/standing.hpp"

#include <algorithm>
#include <cmath>

namespace clhone::search {
namespace {

constexpr double opening_trials = 3;
/// The logarithm of the widest range of times that counts in a space's favour.
constexpr double max_log_range = 3;

}  // namespace

void Standing::observe(double seconds) {
  if (std::isinf(seconds)) {
    ++failures_;
    return;
  }
  ++successes_;
  best_seconds_ = std::min(best_seconds_, seconds);
  slowest_seconds_ = std::max(slowest_seconds_, seconds);
}

double Standing::claim(double overall_best_seconds, std::size_t overall_trials) const {
  const auto trials = static_cast<double>(trials_);
  // However bad a space looks, it gets one more trial each time the total doubles. Such claims exceed all others.
  const double guaranteed =
      std::max(opening_trials, std::floor(std::log2(static_cast<double>(overall_trials + 1))) - 1);
  if (trials < guaranteed) return 1 + 1 / (trials + 1);
  return promise(overall_best_seconds) / (trials + 1);
}

// In 0..1: the trials that this space deserves for each one of the leader's.
double Standing::promise(double overall_best_seconds) const {
  if (successes_ == 0) return 1 / (1 + failures_);
  // A space whose few times differ widely may have much better ones. The more trials confirm a gap, the more it counts.
  const double hope = std::min(std::log(slowest_seconds_ / best_seconds_), max_log_range) * 2 / (successes_ + 1);
  const double gap = std::max(std::log(best_seconds_ / overall_best_seconds) - hope, 0.0);
  return std::exp(-gap * std::sqrt(successes_) / 2);
}

}  // namespace clhone::search
