#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "tuner/report/summary.hpp"

namespace clhone::report {

/// The trials of one problem in one setting, held compactly until they are summed up.
class History {
 public:
  /// A config's trials come together, oldest first.
  void add(const db::Trial& trial);

  /// Fills in all but the summary's identity and winner, which it reads.
  void sum_up(Summary& summary, const std::optional<db::ConfigKey>& default_config);

 private:
  struct Tried {
    db::ConfigKey key;
    std::optional<double> seconds;  ///< The latest; an estimate only where there is no measurement.
    bool estimated = true;
    bool failed = false;
  };

  struct Event {
    std::int64_t measured_at;
    std::size_t config;
    std::optional<double> seconds;
    bool estimated;
  };

  [[nodiscard]] std::vector<Sample> timeline() const;
  [[nodiscard]] std::optional<Baseline> baseline(const std::optional<db::ConfigKey>& default_config,
                                                 const std::string& winning_variant) const;
  [[nodiscard]] std::vector<Effect> effects(const db::ConfigKey& winner) const;

  std::vector<Tried> configs_;
  std::vector<Event> events_;
  std::map<db::Outcome, FailureGroup> failures_;
};

}  // namespace clhone::report
