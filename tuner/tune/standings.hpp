#pragma once

#include <map>
#include <optional>
#include <vector>

#include "db/records.hpp"

namespace clhone {

/// Where each config of one problem stands, from its trials in order of age.
class Standings {
 public:
  struct Standing {
    std::optional<double> seconds;  ///< The latest; nothing for a config that is out, or was dropped as too slow.
    bool failed = false;
    std::optional<double> seconds_as_finalist;
  };

  void note(const db::Trial& trial);

  [[nodiscard]] std::optional<double> seconds_of(const db::ConfigKey& config) const;
  [[nodiscard]] std::optional<double> best_seconds() const;

  /// The configs that passed, fastest first.
  [[nodiscard]] std::vector<db::ConfigKey> ranking() const;
  /// Those of them that were finalists, by their time as such: the first is what lookups give.
  [[nodiscard]] std::vector<db::ConfigKey> finalists() const;

 private:
  [[nodiscard]] std::vector<db::ConfigKey> ordered_by(std::optional<double> Standing::*time) const;

  std::map<db::ConfigKey, Standing> standings_;
};

}  // namespace clhone
