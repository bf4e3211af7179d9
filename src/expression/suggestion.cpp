#include "src/expression/suggestion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace clhone {
namespace {

char ascii_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// The number of letters inserted, removed, replaced or swapped with a neighbour, ignoring case.
std::size_t typing_distance(std::string_view from, std::string_view to) {
  const auto same = [&](std::size_t i, std::size_t j) { return ascii_lower(from[i - 1]) == ascii_lower(to[j - 1]); };
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  auto above = row;
  auto two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view mistyped, std::span<const std::string> names, std::size_t most_slips) {
  // The distance costs the product of the lengths.
  constexpr std::size_t longest = 100;
  std::size_t distance_to_beat = std::min(mistyped.size() / 3, most_slips) + 1;
  std::string suggestion;
  for (const std::string& name : names) {
    if (mistyped.size() > longest || name.size() > longest) continue;
    const std::size_t distance = typing_distance(mistyped, name);
    if (distance < distance_to_beat) {
      distance_to_beat = distance;
      suggestion = fmt::format("; did you mean '{}'?", name);
    }
  }
  return suggestion;
}

}  // namespace clhone
