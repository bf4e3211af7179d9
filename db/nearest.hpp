#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "db/connection.hpp"
#include "db/records.hpp"
#include "db/shape_space.hpp"

namespace clhone::db {

/// Finds the nearest shapes exactly, by a best-first walk over boxes of the winner index. It reads only the boxes
/// that it needs, and remembers them until the file changes.
class NearestSearch {
 public:
  explicit NearestSearch(Connection& connection) : connection_(connection) {}

  /// As Database::nearest_winners, within the caller's transaction.
  std::vector<Trial> find(const DeviceModel& device, const ProblemKey& problem, double max_distance,
                          std::size_t shapes);

 private:
  struct Entry {
    std::vector<Size> sizes;
    std::int64_t contest = 0;
    std::int64_t trial = 0;
  };
  /// Once loaded, has either halves or entries.
  struct Node {
    bool loaded = false;
    std::unique_ptr<std::array<Node, 2>> halves;
    std::vector<Entry> entries;
  };
  class Walk;

  Node& root_of(std::int64_t family);
  void load(Node& node, std::int64_t family, const Box& box);

  Connection& connection_;
  std::map<std::int64_t, Node> roots_;
  unsigned data_version_ = 0;
  std::size_t entries_held_ = 0;
};

}  // namespace clhone::db
