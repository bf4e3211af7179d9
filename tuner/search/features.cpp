#include "tuner/search/features.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

namespace clhone::search {
namespace {

constexpr float rank_weight = 0.6F;
constexpr float switch_weight = 0.3F;
constexpr float power_of_two_weight = 0.15F;
constexpr float alignment_weight = 0.15F;

bool is_size(double value) { return value >= 1 && value < 0x1p53 && value == std::floor(value); }

bool is_power_of_two(double size) { return std::has_single_bit(static_cast<std::uint64_t>(size)); }

bool mixes_powers_of_two_with_other_sizes(const std::vector<double>& values) {
  return values.size() > 2 && std::ranges::all_of(values, is_size) && std::ranges::any_of(values, is_power_of_two) &&
         !std::ranges::all_of(values, is_power_of_two);
}

template <typename Function>
std::vector<float> tabulate(const std::vector<double>& values, Function function) {
  std::vector<float> table;
  table.reserve(values.size());
  for (const double value : values) table.push_back(static_cast<float>(function(value)));
  return table;
}

}  // namespace

Features::Features(const Space& space) {
  for (std::size_t parameter = 0; parameter < space.values.size(); ++parameter) {
    const auto& values = space.values[parameter];
    if (values.size() < 2) continue;

    auto sorted = values;
    std::ranges::sort(sorted);
    const auto rank = [&](double value) { return std::ranges::lower_bound(sorted, value) - sorted.begin(); };
    add({Kind::rank, parameter, values.size() > 2 ? rank_weight : switch_weight, tabulate(values, rank)});

    if (!mixes_powers_of_two_with_other_sizes(values)) continue;
    const auto trailing_zeros = [](double size) { return std::countr_zero(static_cast<std::uint64_t>(size)); };
    add({Kind::power_of_two, parameter, power_of_two_weight, tabulate(values, is_power_of_two)});
    add({Kind::alignment, parameter, alignment_weight, tabulate(values, trailing_zeros)});
  }
}

void Features::add(Feature feature) {
  const auto [lowest, highest] = std::ranges::minmax(feature.by_index);
  if (lowest == highest) return;
  for (float& value : feature.by_index) value = (value - lowest) / (highest - lowest);
  features_.push_back(std::move(feature));
}

std::vector<float> Features::prior_weights() const {
  std::vector<float> weights;
  weights.reserve(features_.size());
  for (const Feature& feature : features_) weights.push_back(feature.prior_weight);
  return weights;
}

std::vector<float> Features::encode(std::span<const Point> points) const {
  std::vector<float> encoded;
  encoded.reserve(points.size() * features_.size());
  for (const Point& point : points) {
    for (const Feature& feature : features_) encoded.push_back(feature.by_index[point[feature.parameter]]);
  }
  return encoded;
}

std::size_t Features::count_powers_of_two(const Point& point) const {
  return static_cast<std::size_t>(std::ranges::count_if(features_, [&](const Feature& feature) {
    return feature.kind == Kind::power_of_two && feature.by_index[point[feature.parameter]] > 0;
  }));
}

double Features::extremeness(const Point& point) const {
  double sum = 0;
  for (const Feature& feature : features_) {
    if (feature.kind == Kind::rank) sum += std::abs(2 * feature.by_index[point[feature.parameter]] - 1);
  }
  return sum;
}

}  // namespace clhone::search
