#include "tuner/search/sampler.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace clhone::search {
namespace {

constexpr double small_space_points = 1 << 22;
constexpr std::size_t checks_per_call = 1000;
constexpr std::size_t draws_before_walking = 200;
constexpr std::size_t draws_per_hit_before_walking = 25;
constexpr std::size_t draws_before_giving_up = 2'000'000;
constexpr std::size_t max_footholds = 256;
constexpr std::size_t max_neighbours_per_parameter = 32;

std::vector<std::size_t> indices_by_value(const std::vector<double>& values) {
  std::vector<std::size_t> indices(values.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, {}, [&](std::size_t index) { return values[index]; });
  return indices;
}

}  // namespace

Sampler::Sampler(Space space, std::uint64_t seed) : space_{std::move(space)}, random_{seed} {
  double points = 1;
  for (const auto& values : space_.values) {
    if (values.size() > 1) movable_.push_back(ascending_.size());
    ascending_.push_back(indices_by_value(values));
    points *= static_cast<double>(values.size());
  }
  is_small_ = points <= small_space_points;
  if (points > 0) cursor_.emplace(space_.values.size(), 0);
}

bool Sampler::is_fresh(const Point& point) const {
  return !taken_.contains(point) && (!space_.is_valid || space_.is_valid(point));
}

bool Sampler::is_exhausted() const {
  return !cursor_ || (!is_small_ && frontier_.empty() && fruitless_draws_ >= draws_before_giving_up);
}

bool Sampler::take(const Point& point) {
  if (!taken_.insert(point).second) return false;
  frontier_.push_back(point);
  keep_foothold(point);
  return true;
}

std::vector<Point> Sampler::sample(std::size_t count) {
  std::vector<Point> found;
  if (is_exhausted()) return found;

  Point point(space_.values.size());
  bool is_sparse = false;
  for (std::size_t checks = 0; checks < checks_per_call && found.size() < count; ++checks) {
    if (checks == draws_before_walking) is_sparse = found.size() * draws_per_hit_before_walking < checks;
    if (!is_sparse) {
      draw_uniformly(point);
    } else if (footholds_.empty() || checks % 8 == 0) {
      draw_aligned(point);
    } else {
      draw_near_foothold(point);
    }
    if (!is_fresh(point)) continue;
    found.push_back(point);
    if (is_sparse) keep_foothold(point);
  }
  if (found.empty()) {
    if (auto rare = last_resort()) found.push_back(std::move(*rare));
  }
  return found;
}

std::optional<Point> Sampler::scan() {
  for (std::size_t checks = 0; cursor_ && checks < 4 * checks_per_call; ++checks) {
    if (is_fresh(*cursor_)) return cursor_;
    advance_cursor();
  }
  return std::nullopt;
}

void Sampler::add_neighbours(const Point& centre, std::vector<Point>& found) {
  Point point = centre;
  for (const std::size_t parameter : movable_) {
    const std::size_t size = ascending_[parameter].size();
    for (std::size_t move = 0; move < std::min(size, max_neighbours_per_parameter); ++move) {
      if (size <= max_neighbours_per_parameter) {
        point[parameter] = move;
      } else if (move % 4 == 0) {
        point[parameter] = centre[parameter];
        step_to_adjacent_value(point, parameter);
      } else {
        point[parameter] = random_.below(size);
      }
      if (is_fresh(point)) found.push_back(point);
    }
    point[parameter] = centre[parameter];
  }
}

void Sampler::add_diagonal_neighbours(const Point& centre, std::size_t attempts, std::vector<Point>& found) {
  if (movable_.size() < 2) return;
  Point point;
  for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
    point = centre;
    const std::size_t first = random_.below(movable_.size());
    const std::size_t second = (first + 1 + random_.below(movable_.size() - 1)) % movable_.size();
    step_to_adjacent_value(point, movable_[first]);
    step_to_adjacent_value(point, movable_[second]);
    if (is_fresh(point)) found.push_back(point);
  }
}

void Sampler::draw_uniformly(Point& point) {
  for (const std::size_t parameter : movable_) point[parameter] = random_.below(ascending_[parameter].size());
}

// Limits and divisibility tend to hold where most parameters are equally far up their lists, above all at the bottom.
void Sampler::draw_aligned(Point& point) {
  const double level = random_.below(2) == 0 ? 0 : random_.fraction();
  const double stray_share = random_.fraction();
  for (const std::size_t parameter : movable_) {
    const auto& indices = ascending_[parameter];
    const auto rank = static_cast<std::size_t>(level * static_cast<double>(indices.size()));
    point[parameter] = random_.fraction() < stray_share ? random_.among(indices) : indices[rank];
  }
}

void Sampler::draw_near_foothold(Point& point) {
  point = random_.among(footholds_);
  if (movable_.empty()) return;
  for (std::size_t moves = 1 + random_.below(2); moves > 0; --moves) {
    const std::size_t parameter = random_.among(movable_);
    point[parameter] = random_.among(ascending_[parameter]);
  }
}

void Sampler::step_to_adjacent_value(Point& point, std::size_t parameter) {
  const auto& indices = ascending_[parameter];
  const auto current = std::ranges::find(indices, point[parameter]);
  const bool goes_up = current == indices.begin() || (current + 1 != indices.end() && random_.below(2) == 0);
  point[parameter] = goes_up ? *(current + 1) : *(current - 1);
}

void Sampler::keep_foothold(const Point& point) {
  if (footholds_.size() < max_footholds) {
    footholds_.push_back(point);
  } else {
    footholds_[random_.below(max_footholds)] = point;
  }
}

void Sampler::advance_cursor() {
  if (!cursor_) return;
  Point& point = *cursor_;
  for (std::size_t parameter = point.size(); parameter-- > 0;) {
    if (++point[parameter] < ascending_[parameter].size()) return;
    point[parameter] = 0;
  }
  cursor_.reset();
}

// One instalment of the systematic searches that must all run dry before the space counts as exhausted.
std::optional<Point> Sampler::last_resort() {
  if (!frontier_.empty()) {
    if (auto point = find_within_two_moves(frontier_.back())) return point;
    frontier_.pop_back();
  }
  if (is_small_) return scan();

  Point point(space_.values.size());
  for (std::size_t checks = 0; checks < 4 * checks_per_call; ++checks, ++fruitless_draws_) {
    draw_uniformly(point);
    if (is_fresh(point)) {
      fruitless_draws_ = 0;
      return point;
    }
  }
  return std::nullopt;
}

std::optional<Point> Sampler::find_within_two_moves(const Point& centre) const {
  Point point = centre;
  for (auto first = movable_.begin(); first != movable_.end(); ++first) {
    for (const std::size_t first_index : ascending_[*first]) {
      if (first_index == centre[*first]) continue;
      point[*first] = first_index;
      if (is_fresh(point)) return point;
      for (auto second = first + 1; second != movable_.end(); ++second) {
        for (const std::size_t second_index : ascending_[*second]) {
          point[*second] = second_index;
          if (is_fresh(point)) return point;
        }
        point[*second] = centre[*second];
      }
    }
    point[*first] = centre[*first];
  }
  return std::nullopt;
}

}  // namespace clhone::search
