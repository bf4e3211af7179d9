#include "tuner/search/gaussian_process.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace clhone::search {
namespace {

using Eigen::ArrayXf;
using Eigen::ArrayXXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr float prior_noise = 0.04F;
/// Keeps the covariance positive definite in single precision.
constexpr float noise_floor = 1e-3F;
constexpr float prior_deviation = 1.2F;
constexpr float learning_rate = 0.15F;
constexpr float gradient_decay = 0.9F;
/// Keeps the temporaries of a prediction in cache.
constexpr Index queries_per_block = 128;

Eigen::Map<const ArrayXf> as_array(std::span<const float> values) { return {values.data(), std::ssize(values)}; }

/// One column per point, scaled so that plain distances are the Matern kernel's argument.
MatrixXf scaled_points(std::span<const float> points, const ArrayXf& settings) {
  const Index features = settings.size() - 1;
  const Eigen::Map<const ArrayXXf> columns{points.data(), features, std::ssize(points) / features};
  const ArrayXf scales = (5 * settings.head(features).exp()).sqrt();
  return (columns - 0.5F).colwise() * scales;
}

ArrayXXf distances_between(const MatrixXf& rows, const MatrixXf& columns) {
  MatrixXf squares = MatrixXf{-2 * rows.transpose()} * columns;
  squares.colwise() += VectorXf{rows.colwise().squaredNorm()};
  squares.rowwise() += Eigen::RowVectorXf{columns.colwise().squaredNorm()};
  // The cap keeps correlations clear of subnormal numbers, which are slow.
  return squares.array().max(0.0F).min(400.0F).sqrt();
}

MatrixXf matern(const ArrayXXf& distances) { return (1 + distances + distances.square() / 3) * (-distances).exp(); }

/// The inverse of the covariance's Cholesky factor: it turns correlated targets into independent ones.
MatrixXf whitening_matrix(const ArrayXXf& distances, float noise) {
  MatrixXf covariance = matern(distances);
  covariance.diagonal().setConstant(1 + noise + noise_floor);
  MatrixXf whitening = MatrixXf::Identity(covariance.rows(), covariance.cols());
  const Eigen::LLT<MatrixXf> cholesky{covariance};
  if (cholesky.info() == Eigen::Success) cholesky.matrixL().solveInPlace(whitening);
  return whitening;
}

struct TargetFit {
  /// The inverse covariance times the targets.
  VectorXf coefficients;
  float signal_variance;
};

/// The targets belong to the leading points, whose whitening matrix is a corner of the whole one.
TargetFit fit_targets(const MatrixXf& whitening, std::span<const float> targets) {
  const Index count = std::ssize(targets);
  const auto corner = whitening.topLeftCorner(count, count);
  const VectorXf whitened = corner.lazyProduct(as_array(targets).matrix());
  return {corner.transpose().lazyProduct(whitened),
          std::max(whitened.squaredNorm() / static_cast<float>(count), 0.01F)};
}

/// The gradient of the log marginal likelihood in the settings.
ArrayXf likelihood_gradient(std::span<const float> points, std::span<const float> targets, const ArrayXf& settings) {
  const MatrixXf scaled = scaled_points(points, settings);
  const float noise = std::exp(settings[scaled.rows()]);
  const ArrayXXf distances = distances_between(scaled, scaled);
  const MatrixXf whitening = whitening_matrix(distances, noise);
  const TargetFit fit = fit_targets(whitening, targets);

  // Twice the gradient in the covariance, and from it twice that in the squared distances.
  MatrixXf by_covariance = whitening.transpose().triangularView<Eigen::Upper>() * whitening;
  by_covariance = (fit.coefficients / fit.signal_variance).lazyProduct(fit.coefficients.transpose()) - by_covariance;
  const MatrixXf by_square = by_covariance.array() * (1 + distances) * (-distances).exp() / -6;

  const MatrixXf pulls = scaled * by_square;
  const Eigen::RowVectorXf totals = by_square.colwise().sum();
  ArrayXf gradient(settings.size());
  gradient.head(scaled.rows()) =
      (scaled.array() * (scaled.array().rowwise() * totals.array() - pulls.array())).rowwise().sum();
  gradient[scaled.rows()] = noise * by_covariance.trace() / 2;
  return gradient;
}

}  // namespace

GaussianProcess::GaussianProcess(const std::vector<float>& prior_weights) {
  for (const float weight : prior_weights) prior_.push_back(std::log(weight));
  prior_.push_back(std::log(prior_noise));
  settings_ = prior_;
  squared_gradients_.resize(prior_.size());
}

void GaussianProcess::learn(std::span<const float> points, std::span<const float> targets, std::size_t steps) {
  Eigen::Map<ArrayXf> settings{settings_.data(), std::ssize(settings_)};
  Eigen::Map<ArrayXf> squared_gradients{squared_gradients_.data(), settings.size()};
  for (std::size_t step = 0; step < steps; ++step) {
    const ArrayXf gradient = likelihood_gradient(points, targets, settings) -
                             (settings - as_array(prior_)) / (prior_deviation * prior_deviation);
    squared_gradients = gradient_decay * squared_gradients + gradient.square();
    gradient_count_ = gradient_decay * gradient_count_ + 1;
    settings += learning_rate * gradient / ((squared_gradients / gradient_count_).sqrt() + 0.01F);
  }
}

std::vector<Prediction> GaussianProcess::predict(std::span<const float> points, std::span<const float> targets,
                                                 std::span<const float> queries) const {
  const ArrayXf settings = as_array(settings_);
  const MatrixXf scaled = scaled_points(points, settings);
  const MatrixXf scaled_queries = scaled_points(queries, settings);
  const MatrixXf whitening = whitening_matrix(distances_between(scaled, scaled), std::exp(settings_.back()));
  const TargetFit fit = fit_targets(whitening, targets);

  std::vector<Prediction> predictions;
  for (Index first = 0; first < scaled_queries.cols(); first += queries_per_block) {
    const Index count = std::min(queries_per_block, scaled_queries.cols() - first);
    const MatrixXf correlations = matern(distances_between(scaled, scaled_queries.middleCols(first, count)));
    const MatrixXf whitened = whitening.triangularView<Eigen::Lower>() * correlations;
    for (Index query = 0; query < count; ++query) {
      const float unexplained = std::max(1 - whitened.col(query).squaredNorm(), 1e-6F);
      predictions.push_back({correlations.col(query).head(fit.coefficients.size()).dot(fit.coefficients),
                             std::sqrt(fit.signal_variance * unexplained)});
    }
  }
  return predictions;
}

}  // namespace clhone::search
