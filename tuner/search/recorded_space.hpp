#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "tuner/search/point_hash.hpp"
#include "tuner/search/search.hpp"

namespace clhone::search {

/// A space whose configs have all been measured.
struct RecordedSpace {
  std::vector<std::string> parameters;
  /// Each parameter's values in ascending order, or 0, 1, 2... where they are not all numbers.
  std::vector<std::vector<double>> values;
  /// Positive and in the file's own unit, or nothing for a failure. A config that is absent breaks a constraint.
  std::unordered_map<Point, std::optional<double>, PointHash> times;
};

/// Reads a T4 results file, gzipped or not, one result at a time. A config that is listed twice keeps its better time.
/// Throws `Error` unless the file is sound and some config in it has a time.
[[nodiscard]] RecordedSpace read_recorded_space(const std::filesystem::path& path);

}  // namespace clhone::search
