#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace clhone::search {

struct Prediction {
  double mean = 0;
  /// Always positive.
  double deviation = 1;
};

/// Regression with a Matern 5/2 kernel on a weighted distance. It keeps the weights and the noise level, and no data.
/// Points are passed as in `Features::encode`; targets have mean zero.
class GaussianProcess {
 public:
  /// Needs at least one feature before it can learn or predict.
  explicit GaussianProcess(const std::vector<float>& prior_weights);

  /// Moves the weights and the noise level `steps` gradient steps towards their most probable values.
  void learn(std::span<const float> points, std::span<const float> targets, std::size_t steps);

  /// The first points have the given targets. Any further ones await theirs, and only lower the deviation near them.
  [[nodiscard]] std::vector<Prediction> predict(std::span<const float> points, std::span<const float> targets,
                                                std::span<const float> queries) const;

 private:
  /// Logarithms of each feature's weight, then of the noise level.
  std::vector<float> prior_;
  std::vector<float> settings_;
  /// A decaying sum of squared gradients, and the sum of its coefficients, which scale each step (RMSprop).
  std::vector<float> squared_gradients_;
  float gradient_count_ = 0;
};

}  // namespace clhone::search
