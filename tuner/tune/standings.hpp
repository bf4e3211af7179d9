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
    std::optional<double> seconds;   ///< The latest; nothing for a config that is out, or was dropped as too slow.
    std::optional<double> estimate;  ///< For a config that was only ever dropped as too slow.
    bool failed = false;
    std::optional<double> seconds_as_finalist;
  };

  void note(const db::Trial& trial);

  [[nodiscard]] const std::map<db::ConfigKey, Standing>& all() const { return standings_; }
  [[nodiscard]] std::optional<double> seconds_of(const db::ConfigKey& config) const;
  [[nodiscard]] std::optional<double> best_seconds() const;

  /// The configs that passed, fastest first.
  [[nodiscard]] std::vector<db::ConfigKey> ranking() const;
  /// Those of them that were finalists, by their time as such.
  [[nodiscard]] std::vector<db::ConfigKey> finalists() const;
  /// What lookups give: the first finalist, or else the fastest.
  [[nodiscard]] std::optional<db::ConfigKey> winner() const;
  /// The configs that were dropped as too slow beside a rival that is no longer ahead of them, likeliest first.
  [[nodiscard]] std::vector<db::ConfigKey> wrongly_dropped() const;

 private:
  [[nodiscard]] std::vector<db::ConfigKey> ordered_by(std::optional<double> Standing::*time) const;

  std::map<db::ConfigKey, Standing> standings_;
};

}  // namespace clhone
