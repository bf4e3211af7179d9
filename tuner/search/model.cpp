#include "tuner/search/model.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "tuner/search/statistics.hpp"

namespace clhone::search {
namespace {

constexpr std::size_t min_initial_trials = 4;
constexpr std::size_t max_initial_trials = 8;
constexpr std::size_t initial_candidates = 50;
constexpr double power_of_two_bonus = 0.5;
constexpr double extreme_bonus = 0.3;

constexpr std::size_t random_candidates = 500;
constexpr std::size_t leading_trials = 5;
constexpr std::size_t diagonal_moves = 30;
/// In standard deviations of the scores. Counting only large gains keeps the search from creeping.
constexpr double improvement_margin = 0.5;

constexpr std::size_t max_learning_steps = 8;
constexpr std::size_t max_remembered_trials = 160;
constexpr std::size_t max_pending_modelled = 32;

std::size_t initial_trials_for(const Space& space) {
  const auto varying = std::ranges::count_if(space.values, [](const auto& values) { return values.size() > 1; });
  return std::clamp(static_cast<std::size_t>(varying), min_initial_trials, max_initial_trials);
}

}  // namespace

Model::Model(const Space& space)
    : features_{space}, process_{features_.prior_weights()}, initial_trials_{initial_trials_for(space)} {}

void Model::observe(const Point& point, double seconds) {
  ++trials_since_learning_;
  if (const auto known = std::ranges::find(points_, point); known != points_.end()) {
    times_[static_cast<std::size_t>(known - points_.begin())] = seconds;
    return;
  }
  if (points_.size() == max_remembered_trials) forget_oldest_slow_trial();
  points_.push_back(point);
  times_.push_back(seconds);
}

std::optional<Point> Model::propose(Sampler& sampler, std::span<const Point> pending) {
  pending = pending.last(std::min(pending.size(), max_pending_modelled));
  const bool predicts = can_predict(pending.size());
  std::vector<Point> candidates = predicts ? gather_candidates(sampler) : sampler.sample(initial_candidates);
  if (candidates.empty()) return std::nullopt;
  const auto scores = predicts ? improvements(candidates, pending) : novelties(candidates, pending);
  return std::move(candidates[static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin())]);
}

// Equal times, failures included, say nothing about where to look. Unequal ones imply that there is a feature.
bool Model::can_predict(std::size_t pending) const {
  return times_.size() + pending >= initial_trials_ && times_.size() >= min_initial_trials &&
         std::ranges::any_of(times_, [&](double time) { return time != times_.front(); });
}

std::vector<std::size_t> Model::fastest_first() const {
  std::vector<std::size_t> order(times_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t trial) { return times_[trial]; });
  return order;
}

std::vector<Point> Model::gather_candidates(Sampler& sampler) const {
  std::vector<Point> candidates = sampler.sample(random_candidates);
  const auto order = fastest_first();
  for (const std::size_t trial : std::span{order}.first(std::min(order.size(), leading_trials))) {
    sampler.add_neighbours(points_[trial], candidates);
    sampler.add_diagonal_neighbours(points_[trial], diagonal_moves, candidates);
  }
  return candidates;
}

// Favours values that few trials have used, and powers of two while the design is young.
std::vector<double> Model::novelties(std::span<const Point> candidates, std::span<const Point> pending) const {
  const auto trials = static_cast<double>(std::clamp<std::size_t>(points_.size() + pending.size(), 1, initial_trials_));
  // The ends of the lists show most clearly what each parameter does, unless there are too many to tell apart.
  const double for_extremes = initial_trials_ < max_initial_trials ? extreme_bonus : 0;
  std::vector<double> scores;
  for (const Point& candidate : candidates) {
    double score = trials * (power_of_two_bonus * static_cast<double>(features_.count_powers_of_two(candidate)) +
                             for_extremes * features_.extremeness(candidate));
    for (const auto tried : {std::span{points_}, pending}) {
      for (const Point& point : tried) {
        score -= std::inner_product(point.begin(), point.end(), candidate.begin(), 0, std::plus{}, std::equal_to{});
      }
    }
    scores.push_back(score);
  }
  return scores;
}

std::vector<double> Model::improvements(std::span<const Point> candidates, std::span<const Point> pending) {
  const std::vector<float> targets = normal_scores(times_);
  std::vector<float> known = features_.encode(points_);

  // A step costs the cube of the trials, while each further trial changes the optimum less.
  const std::size_t steps_per_trial = std::clamp<std::size_t>(240 / times_.size(), 1, max_learning_steps);
  process_.learn(known, targets,
                 std::min(steps_per_trial * std::exchange(trials_since_learning_, 0), max_learning_steps));

  const std::vector<float> awaited = features_.encode(pending);
  known.insert(known.end(), awaited.begin(), awaited.end());
  const double threshold = std::ranges::min(targets) - improvement_margin;
  std::vector<double> scores;
  for (const Prediction& prediction : process_.predict(known, targets, features_.encode(candidates))) {
    scores.push_back(expected_improvement(prediction, threshold));
  }
  return scores;
}

// The faster half says where to look, and recent trials keep the search from returning to what just disappointed.
void Model::forget_oldest_slow_trial() {
  const auto order = fastest_first();
  const auto oldest = static_cast<std::ptrdiff_t>(std::ranges::min(std::span{order}.subspan(order.size() / 2)));
  points_.erase(points_.begin() + oldest);
  times_.erase(times_.begin() + oldest);
}

}  // namespace clhone::search
