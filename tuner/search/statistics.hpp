#pragma once

#include <span>
#include <vector>

#include "tuner/search/gaussian_process.hpp"

namespace clhone::search {

/// Replaces each time by the normal quantile of its rank, scaled to mean 0 and variance 1. Ties share a score, and
/// equal times throughout give zeros.
[[nodiscard]] std::vector<float> normal_scores(std::span<const double> times);

/// The mean amount by which a predicted value falls below `threshold`.
[[nodiscard]] double expected_improvement(const Prediction& prediction, double threshold);

}  // namespace clhone::search
