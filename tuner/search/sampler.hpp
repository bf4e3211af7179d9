#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

#include "tuner/search/point_hash.hpp"
#include "tuner/search/random.hpp"
#include "tuner/search/search.hpp"

namespace clhone::search {

/// Finds the *fresh* points of a space: those that are valid and not taken yet. Each call does a bounded amount of
/// work, so it may come back empty-handed; repeated calls end in a point or in `is_exhausted`.
class Sampler {
 public:
  Sampler(Space space, std::uint64_t seed);

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] bool is_fresh(const Point& point) const;
  [[nodiscard]] bool is_exhausted() const;

  /// Marks a point as tried. False if it already was.
  bool take(const Point& point);

  /// Up to `count` random fresh points, possibly with repeats. They are uniform unless valid points are rare.
  [[nodiscard]] std::vector<Point> sample(std::size_t count);

  /// The first fresh point in lexicographic order, unless a long run of invalid ones comes before it.
  [[nodiscard]] std::optional<Point> scan();

  /// Appends the fresh points that differ from `centre` in one parameter. Long lists of values are sampled.
  void add_neighbours(const Point& centre, std::vector<Point>& found);

  /// Appends the fresh results of `attempts` random moves of two parameters, each to an adjacent value.
  void add_diagonal_neighbours(const Point& centre, std::size_t attempts, std::vector<Point>& found);

 private:
  void draw_uniformly(Point& point);
  void draw_aligned(Point& point);
  void draw_near_foothold(Point& point);
  void step_to_adjacent_value(Point& point, std::size_t parameter);
  void keep_foothold(const Point& point);
  void advance_cursor();

  std::optional<Point> last_resort();
  std::optional<Point> find_within_two_moves(const Point& centre) const;

  Space space_;
  Random random_;
  /// For each parameter, its indices by ascending value.
  std::vector<std::vector<std::size_t>> ascending_;
  /// The parameters that have more than one value.
  std::vector<std::size_t> movable_;
  /// Small enough to scan to the end, which proves that nothing is left.
  bool is_small_ = true;

  std::unordered_set<Point, PointHash> taken_;
  /// Taken points that may still have a fresh point within two moves.
  std::vector<Point> frontier_;
  /// A bounded sample of valid points for walks to start from.
  std::vector<Point> footholds_;
  /// No point before it is fresh. Empty once the scan has passed the last point.
  std::optional<Point> cursor_;
  std::size_t fruitless_draws_ = 0;
};

}  // namespace clhone::search
