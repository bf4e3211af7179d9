#include "src/launch/slicing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "src/support/numbers.hpp"

namespace clhone {
namespace {

// Keeps a launch's work-items within 32 bits, which some devices need.
constexpr double kMaxTiles = 1 << 21;
// A group with fewer outputs than this is no faster for it.
constexpr double kLeastTileArea = 256;

}  // namespace

Slicer::Slicer(const Instance& instance, const Sizes& tile, std::int64_t compute_units)
    : whole_(instance.sizes()),
      tile_(tile),
      grain_(),
      step_(),
      reduction_(instance.operation().reduction),
      compute_units_(static_cast<double>(compute_units)) {
  for (std::size_t size = 0; size < kMaxSizes; ++size) {
    grain_[size] = instance.grain(size);
    step_[size] = std::lcm(grain_[size], tile_[size]);
  }
  for (const View::Axis& axis : instance.output().axes) output_.push_back(axis.size);
}

double Slicer::tiles_in(const Sizes& sizes) const {
  double tiles = 1;
  for (const std::size_t size : output_) tiles *= static_cast<double>(ceil_div(sizes[size], tile_[size]));
  return tiles;
}

double Slicer::cost(const Sizes& sizes) const {
  double area = 1;
  for (const std::size_t size : output_) area *= static_cast<double>(std::min(sizes[size], tile_[size]));
  const double depth = reduction_ ? static_cast<double>(std::max<std::int64_t>(sizes[*reduction_], 1)) : 1;
  return std::ceil(tiles_in(sizes) / compute_units_) * std::max(area, kLeastTileArea) * depth;
}

Sizes Slicer::output_of_at_most(double tiles) const {
  Sizes sizes = whole_;
  for (auto outermost = output_.rbegin(); outermost != output_.rend() && tiles_in(sizes) > tiles; ++outermost) {
    const std::size_t size = *outermost;
    sizes[size] = std::min(whole_[size], step_[size]);
    const auto steps = std::max<std::int64_t>(1, static_cast<std::int64_t>(tiles / tiles_in(sizes)));
    sizes[size] = std::min(whole_[size], steps * step_[size]);
  }
  return sizes;
}

Sizes Slicer::slice(double budget) const {
  const double rounds = std::ceil(tiles_in(whole_) / compute_units_);
  const double affordable_rounds = std::max(1.0, std::floor(budget / (cost(whole_) / rounds)));
  Sizes sizes = output_of_at_most(std::min(affordable_rounds * compute_units_, kMaxTiles));

  if (reduction_ && cost(sizes) > budget) {
    const std::int64_t depth = whole_[*reduction_];
    const std::int64_t step = step_[*reduction_];
    const auto affordable = static_cast<std::int64_t>(static_cast<double>(depth) * budget / cost(sizes));
    sizes[*reduction_] = std::min(depth, std::max(step, affordable / step * step));
  }

  while (cost(sizes) > budget) {
    const auto grains = [&](std::size_t size) { return ceil_div(sizes[size], grain_[size]); };
    const std::size_t longest = std::ranges::max(output_, {}, grains);
    if (grains(longest) == 1) break;
    sizes[longest] = ceil_div(grains(longest), 2) * grain_[longest];
  }
  return sizes;
}

Sizes Slicer::smallest() const {
  Sizes sizes = whole_;
  for (std::size_t size = 0; size < kMaxSizes; ++size) sizes[size] = std::min(whole_[size], grain_[size]);
  return sizes;
}

std::optional<Sizes> Slicer::doubled(Sizes sizes) const {
  const auto tiles_along = [&](std::size_t size) {
    return sizes[size] == whole_[size] ? INFINITY : static_cast<double>(sizes[size]) / static_cast<double>(tile_[size]);
  };
  std::size_t shortest = 0;
  for (std::size_t size = 1; size < kMaxSizes; ++size) {
    if (tiles_along(size) < tiles_along(shortest)) shortest = size;
  }
  if (sizes[shortest] == whole_[shortest]) return std::nullopt;
  // Past one tile it grows by whole tiles, so that the cost is exact.
  const std::int64_t twice = 2 * sizes[shortest];
  sizes[shortest] =
      std::min(whole_[shortest], twice < step_[shortest] ? twice : twice / step_[shortest] * step_[shortest]);
  return sizes;
}

}  // namespace clhone
