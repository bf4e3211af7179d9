#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <optional>
#include <set>
#include <vector>

#include "tuner/search/search.hpp"

namespace clhone::search::testing {

using Timer = std::function<std::optional<double>(const Candidate&)>;

/// Each parameter takes the values 1 to `values`.
inline Space grid(std::size_t parameters, std::size_t values) {
  std::vector<double> list(values);
  std::iota(list.begin(), list.end(), 1);
  return {std::vector(parameters, list), [](const Point&) { return true; }};
}

/// One second where every index is 2, and more with the distance from there.
inline double bowl(const Candidate& candidate) {
  double seconds = 1;
  for (const std::size_t index : candidate.point) seconds += std::pow(static_cast<double>(index) - 2, 2) / 10;
  return seconds;
}

/// Asks and tells in turn, until the trials or the candidates run out.
inline std::vector<Candidate> run_trials(Search& search, std::size_t trials, const Timer& timer = bowl) {
  std::vector<Candidate> asked;
  while (asked.size() < trials) {
    const auto candidate = search.ask();
    if (!candidate) break;
    search.tell(*candidate, timer(*candidate));
    asked.push_back(*candidate);
  }
  return asked;
}

inline std::size_t count_distinct(const std::vector<Candidate>& candidates) {
  return std::set(candidates.begin(), candidates.end()).size();
}

inline std::ptrdiff_t count_in_space(const std::vector<Candidate>& candidates, std::size_t space) {
  return std::ranges::count(candidates, space, &Candidate::space);
}

inline double best_in_bowl(const std::vector<Candidate>& candidates) {
  return bowl(std::ranges::min(candidates, {}, bowl));
}

}  // namespace clhone::search::testing
