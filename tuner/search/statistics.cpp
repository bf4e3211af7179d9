#include "tuner/search/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clhone::search {
namespace {

double normal_density(double x) { return std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2; }

double normal_probability_below(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

/// Tukey's lambda approximation, which is ample for scoring ranks.
double normal_quantile(double probability) {
  return 4.91 * (std::pow(probability, 0.14) - std::pow(1 - probability, 0.14));
}

}  // namespace

std::vector<float> normal_scores(std::span<const double> times) {
  std::vector<double> sorted(times.begin(), times.end());
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(times.size());

  std::vector<float> scores;
  double mean = 0;
  double mean_square = 0;
  for (const double time : times) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), time);
    const double middle_rank = static_cast<double>((first - sorted.begin()) + (last - sorted.begin())) / 2;
    const double score = normal_quantile(middle_rank / count);
    scores.push_back(static_cast<float>(score));
    mean += score / count;
    mean_square += score * score / count;
  }
  const double deviation = std::sqrt(std::max(mean_square - mean * mean, 1e-12));
  for (float& score : scores) score = static_cast<float>((score - mean) / deviation);
  return scores;
}

double expected_improvement(const Prediction& prediction, double threshold) {
  const double gain = (threshold - prediction.mean) / prediction.deviation;
  return prediction.deviation * (gain * normal_probability_below(gain) + normal_density(gain));
}

}  // namespace clhone::search
