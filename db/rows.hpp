#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/connection.hpp"
#include "db/records.hpp"

// Reading trials. Rows are claims: one that makes no sense is skipped. All this needs a transaction around it.

namespace clhone::db {

/// What the trials that compete for one place among the winners have in common.
struct Contest {
  Setting setting;
  ProblemKey problem;
  std::string variant;
  std::string source_hash;

  auto operator<=>(const Contest&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// The rest of a trial.
struct Measurement {
  std::int64_t id = 0;  ///< Its row, once stored.
  std::string parameters;
  Outcome outcome = Outcome::ok;
  std::optional<double> seconds;
  bool finalist = false;
  std::int64_t measured_at = 0;
  std::string message;
};

Contest contest_of(const Trial& trial);
Measurement measurement_of(const Trial& trial);
Trial trial_of(Contest contest, Measurement measurement);

/// What is wrong with its time; empty if nothing.
std::string_view time_fault(const Measurement& measurement);

using ContestVisitor = std::function<void(std::int64_t id, const Contest&)>;
using MeasurementVisitor = std::function<void(const Measurement&)>;
using TrialVisitor = std::function<void(const Contest&, const Measurement&)>;
using FaultVisitor = std::function<void(const std::string&)>;

/// From five columns, starting at `first`, in the order of the fields.
DeviceModel read_device(const Query& query, int first);
std::optional<std::int64_t> find_device(Connection& connection, const DeviceModel& device);
std::optional<Contest> read_contest(Connection& connection, std::int64_t id);
std::optional<Measurement> read_measurement(Connection& connection, std::int64_t contest, std::int64_t id);

/// Sorted by content, so alike in any two files that hold the same trials.
void for_each_contest(Connection& connection, const Filter& filter, const ContestVisitor& visit,
                      const FaultVisitor& report = {});
void for_each_contest_of(Connection& connection, const Setting& setting, const ProblemKey& problem,
                         const ContestVisitor& visit);

/// Sorted by content: parameters first, then age.
void for_each_measurement(Connection& connection, std::int64_t contest, const MeasurementVisitor& visit,
                          const FaultVisitor& report = {});
/// Those of one config, likewise.
void for_each_measurement_of(Connection& connection, std::int64_t contest, const std::string& parameters,
                             const MeasurementVisitor& visit);

/// Both orders together.
void for_each_stored_trial(Connection& connection, const Filter& filter, const TrialVisitor& visit,
                           const FaultVisitor& report = {});

/// Reports the trials that no contest leads to.
void report_orphans(Connection& connection, const FaultVisitor& report);

}  // namespace clhone::db
