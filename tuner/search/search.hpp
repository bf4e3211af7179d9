#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace clhone::search {

/// For each parameter, an index into its values.
using Point = std::vector<std::size_t>;

/// The configs of one variant.
struct Space {
  /// Each parameter's distinct values, in any order. Values that are not numbers are given as 0, 1, 2...
  std::vector<std::vector<double>> values;
  /// Costs a few microseconds.
  std::function<bool(const Point&)> is_valid;
};

struct Candidate {
  std::size_t space = 0;
  Point point;

  auto operator<=>(const Candidate&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

enum class Strategy { model, random, exhaustive };

/// Chooses which config to try next. It has no device, clock or database, and equal seeds and answers give equal
/// questions.
class Search {
 public:
  Search(std::vector<Space> spaces, Strategy strategy, std::uint64_t seed);
  Search(Search&&) noexcept;
  ~Search();

  /// Has a valid candidate asked for ahead of the search's own choices, in the order of suggestion.
  /// One that is invalid or already tried is ignored. Like `tell`, throws `Error` for an index out of range.
  void suggest(const Candidate& candidate);

  /// A valid candidate that was neither asked for nor told before, or nothing once there are none.
  /// Several may await their `tell`.
  [[nodiscard]] std::optional<Candidate> ask();

  /// Reports a time, or nothing for a failure. The candidate need not have been asked for.
  void tell(const Candidate& candidate, std::optional<double> seconds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clhone::search
