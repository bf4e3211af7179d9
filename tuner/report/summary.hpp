#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/database.hpp"
#include "src/device/device_info.hpp"
#include "tuner/report/winners.hpp"

// What a report says, as data. A summary's size is bounded, whatever the number of trials.
namespace clhone::report {

/// What the winner is compared with.
struct Baseline {
  bool is_default = false;  ///< Otherwise the first trial that passed in the winner's variant.
  bool estimated = false;   ///< It was dropped as too slow, on a small slice.
  db::ConfigKey config;
  double seconds = 0;
};

struct Sample {
  double at = 0;  ///< Seconds of tuning since the first trial.
  double seconds = 0;
  bool estimated = false;
};

struct Spread {
  std::size_t count = 0;
  double best = 0;
  double lower_quartile = 0;
  double median = 0;
  double upper_quartile = 0;
};

/// The times of the trials, by variant or by one parameter's value.
struct Effect {
  std::string name;
  std::vector<std::pair<std::string, Spread>> values;
  std::string chosen;        ///< The winner's value.
  std::size_t left_out = 0;  ///< Values, the slowest.
};

struct Bin {
  std::size_t measured = 0;
  std::size_t estimated = 0;
};

struct FailureGroup {
  db::Outcome outcome = db::Outcome::crashed;
  std::size_t count = 0;
  db::ConfigKey config;  ///< Of the example.
  std::string message;
};

struct Summary {
  db::Setting setting;
  std::string word;
  std::optional<Problem> problem;
  std::optional<Winner> winner;
  std::optional<Baseline> baseline;

  std::size_t trials = 0;
  std::size_t failed = 0;
  std::size_t outdated = 0;  ///< Stale trials, which are left out where the winner is not stale.

  // The range of the samples.
  double duration = 0;
  double fastest = 0;
  double slowest = 0;
  std::vector<Sample> samples;  ///< Thinned where they crowd.
  std::vector<Sample> records;  ///< The best so far.
  std::vector<Bin> bins;        ///< Of equal ratio, from `fastest` to `slowest`.

  std::vector<Effect> effects;  ///< The variant, then the parameters of the winner's, strongest first.
  std::vector<FailureGroup> failures;

  /// Where a time lies on a logarithmic scale from `fastest` (0) to `slowest` (1).
  [[nodiscard]] double place_of(double seconds) const;
};

/// One for each setting and each wanted problem. Defaults can be told only for the devices that are `present`.
std::vector<Summary> summarise(db::Database& database, const db::Filter& filter,
                               const std::function<bool(const db::ProblemKey&)>& wanted, BuiltIns& built_ins,
                               std::span<const DeviceInfo> present);

}  // namespace clhone::report
