#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tuner/search/model.hpp"
#include "tuner/search/sampler.hpp"
#include "tuner/search/search.hpp"
#include "tuner/search/standing.hpp"

namespace clhone::search {

/// The search within one space.
class SpaceSearch {
 public:
  SpaceSearch(Space space, std::uint64_t seed) : sampler_{std::move(space), seed}, model_{sampler_.space()} {}

  [[nodiscard]] const Sampler& sampler() const { return sampler_; }
  [[nodiscard]] const Standing& standing() const { return standing_; }

  [[nodiscard]] std::optional<Point> propose(Strategy strategy) {
    if (strategy == Strategy::model) return model_.propose(sampler_, pending_);
    if (strategy == Strategy::exhaustive) {
      if (auto point = sampler_.scan()) return point;
    }
    auto points = sampler_.sample(1);
    if (points.empty()) return std::nullopt;
    return std::move(points.front());
  }

  void begin_trial(const Point& point) {
    sampler_.take(point);
    standing_.count_trial();
    pending_.push_back(point);
  }

  void end_trial(const Point& point, double seconds) {
    if (sampler_.take(point)) standing_.count_trial();
    std::erase(pending_, point);
    standing_.observe(seconds);
    model_.observe(point, seconds);
  }

 private:
  Sampler sampler_;
  Model model_;
  Standing standing_;
  std::vector<Point> pending_;
};

}  // namespace clhone::search
