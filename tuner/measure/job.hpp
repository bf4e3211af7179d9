#pragma once

#include <optional>
#include <string>

#include "db/records.hpp"
#include "src/spec/instance.hpp"

namespace clhone {

/// One config to build and measure for one problem.
struct Job {
  enum class Purpose {
    trial,    ///< Check it, and time it as closely as its standing deserves.
    confirm,  ///< Check it over repeated launches, then take one careful time.
    retime,   ///< Take one more careful time.
  };

  std::string problem;
  db::ConfigKey config;
  Purpose purpose = Purpose::trial;
  Data data = Data::warm;
};

/// What a measurement needs to know at the moment that it gets the device.
struct Turn {
  std::optional<double> best_seconds;
  bool device_is_cold = false;
  /// Where a spec lacks a reference, the config that stands in for one. With none yet, the job's own may.
  std::optional<db::ConfigKey> stand_in{};
};

struct Result {
  db::Outcome outcome = db::Outcome::ok;
  std::optional<double> seconds;
  std::string message;  ///< Of a failure; or for a config that is too slow, why it was refused rather than dropped.
};

/// What a worker is doing, which decides its deadline and who is blamed if it dies.
enum class Stage { preparing, building, running, consulting_reference };

}  // namespace clhone
