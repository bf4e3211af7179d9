#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tuner/search/features.hpp"
#include "tuner/search/gaussian_process.hpp"
#include "tuner/search/sampler.hpp"
#include "tuner/search/search.hpp"

namespace clhone::search {

/// Learns from the trials of one space which of its points to try next.
class Model {
 public:
  explicit Model(const Space& space);

  /// A failure takes infinitely long. A second time for a point replaces the first. Nothing is fitted until `propose`.
  void observe(const Point& point, double seconds);

  /// The most promising of the points that the sampler finds, given those that await their result.
  [[nodiscard]] std::optional<Point> propose(Sampler& sampler, std::span<const Point> pending);

 private:
  [[nodiscard]] bool can_predict(std::size_t pending) const;
  [[nodiscard]] std::vector<std::size_t> fastest_first() const;
  [[nodiscard]] std::vector<Point> gather_candidates(Sampler& sampler) const;
  [[nodiscard]] std::vector<double> novelties(std::span<const Point> candidates, std::span<const Point> pending) const;
  [[nodiscard]] std::vector<double> improvements(std::span<const Point> candidates, std::span<const Point> pending);
  void forget_oldest_slow_trial();

  Features features_;
  GaussianProcess process_;
  std::size_t initial_trials_;
  /// The remembered trials, oldest first.
  std::vector<Point> points_;
  std::vector<double> times_;
  std::size_t trials_since_learning_ = 0;
};

}  // namespace clhone::search
