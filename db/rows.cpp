#include "db/rows.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "db/encoding.hpp"

namespace clhone::db {
namespace {

// Macros, so that each statement is one literal.
#define CLHONE_SELECT_CONTESTS                                                                         \
  "SELECT contests.id, kind, vendor, name, architecture, compute_units, platform, driver, operation, " \
  "traits, sizes, variant, source_hash FROM contests JOIN settings ON settings.id = setting "          \
  "JOIN devices ON devices.id = device JOIN problems ON problems.id = problem "
#define CLHONE_SELECT_TRIALS "SELECT id, parameters, outcome, seconds, finalist, measured_at, message FROM trials "
#define CLHONE_TRIAL_ORDER " ORDER BY parameters, measured_at, outcome, finalist, ifnull(seconds, 0), message"

std::optional<Contest> parse_contest(const Query& row) {
  auto sizes = decode_sizes(row.text(10));
  if (!sizes) return std::nullopt;
  const auto text = [&](int column) { return std::string(row.text(column)); };
  return Contest{{read_device(row, 1), text(6), text(7)}, {text(8), text(9), std::move(*sizes)}, text(11), text(12)};
}

/// Returns what is wrong with the row; empty if nothing.
std::string_view parse_measurement(const Query& row, Measurement& measurement) {
  measurement.id = row.integer(0);
  const auto outcome = outcome_named(row.text(2));
  if (!outcome) return "its outcome is unknown";
  const SQLite::Column finalist = row.column(4);
  const SQLite::Column measured_at = row.column(5);
  if (!finalist.isInteger() || !measured_at.isInteger()) return "finalist and measured_at must be integers";
  measurement.parameters = row.text(1);
  measurement.outcome = *outcome;
  measurement.finalist = finalist.getInt64() != 0;
  measurement.measured_at = measured_at.getInt64();
  measurement.message = row.text(6);
  measurement.seconds.reset();
  if (const SQLite::Column seconds = row.column(3); !is_failure(*outcome) && !seconds.isNull()) {
    if (!seconds.isFloat()) return "its time is not a number";
    measurement.seconds = seconds.getDouble();
  }
  return time_fault(measurement);
}

void visit_measurements(Query& rows, const MeasurementVisitor& visit, const FaultVisitor& report) {
  Measurement measurement;
  while (rows.next()) {
    if (const std::string_view fault = parse_measurement(rows, measurement); fault.empty()) {
      visit(measurement);
    } else if (report) {
      report(fmt::format("trial {}: {}", measurement.id, fault));
    }
  }
}

}  // namespace

Contest contest_of(const Trial& trial) {
  return {trial.setting, trial.problem, trial.config.variant, trial.config.source_hash};
}

Measurement measurement_of(const Trial& trial) {
  return {0, trial.config.parameters, trial.outcome, trial.seconds, trial.finalist, trial.measured_at, trial.message};
}

Trial trial_of(Contest contest, Measurement measurement) {
  return {std::move(contest.setting),
          std::move(contest.problem),
          {std::move(contest.variant), std::move(contest.source_hash), std::move(measurement.parameters)},
          measurement.outcome,
          measurement.seconds,
          measurement.finalist,
          measurement.measured_at,
          std::move(measurement.message)};
}

std::string_view time_fault(const Measurement& measurement) {
  if (!measurement.seconds) return measurement.outcome == Outcome::ok ? "it is ok but has no time" : "";
  return std::isfinite(*measurement.seconds) && *measurement.seconds > 0 ? "" : "its time is not finite and positive";
}

DeviceModel read_device(const Query& query, int first) {
  const auto text = [&](int offset) { return std::string(query.text(first + offset)); };
  return {text(0), text(1), text(2), text(3), query.integer(first + 4)};
}

std::optional<std::int64_t> find_device(Connection& connection, const DeviceModel& device) {
  return Query(connection,
               "SELECT id FROM devices WHERE (kind, vendor, name, architecture, compute_units) = (?,?,?,?,?)",
               device.kind, device.vendor, device.name, device.architecture, device.compute_units)
      .first();
}

std::optional<Contest> read_contest(Connection& connection, std::int64_t id) {
  Query row(connection, CLHONE_SELECT_CONTESTS "WHERE contests.id = ?", id);
  return row.next() ? parse_contest(row) : std::nullopt;
}

std::optional<Measurement> read_measurement(Connection& connection, std::int64_t contest, std::int64_t id) {
  Query row(connection, CLHONE_SELECT_TRIALS "WHERE id = ? AND contest = ?", id, contest);
  Measurement measurement;
  if (!row.next() || !parse_measurement(row, measurement).empty()) return std::nullopt;
  return measurement;
}

void for_each_contest(Connection& connection, const Filter& filter, const ContestVisitor& visit,
                      const FaultVisitor& report) {
  Query rows(connection, CLHONE_SELECT_CONTESTS
             "ORDER BY kind, vendor, name, architecture, compute_units, platform, driver, operation, traits, "
             "sizes COLLATE by_size, variant, source_hash");
  while (rows.next()) {
    if (const auto contest = parse_contest(rows)) {
      if (filter.matches(contest->setting, contest->problem)) visit(rows.integer(0), *contest);
    } else if (report) {
      report(
          fmt::format("contest {}: its problem's sizes, '{}', are malformed", rows.integer(0), escape(rows.text(10))));
    }
  }
}

void for_each_contest_of(Connection& connection, const Setting& setting, const ProblemKey& problem,
                         const ContestVisitor& visit) {
  const auto device = find_device(connection, setting.device);
  if (!device) return;
  Query rows(connection,
             CLHONE_SELECT_CONTESTS "WHERE (device, platform, driver, operation, traits, sizes) = (?,?,?,?,?,?)",
             *device, setting.platform, setting.driver, problem.operation, problem.traits, encode_sizes(problem.sizes));
  while (rows.next()) {
    if (const auto contest = parse_contest(rows)) visit(rows.integer(0), *contest);
  }
}

void for_each_measurement(Connection& connection, std::int64_t contest, const MeasurementVisitor& visit,
                          const FaultVisitor& report) {
  Query rows(connection, CLHONE_SELECT_TRIALS "WHERE contest = ?" CLHONE_TRIAL_ORDER, contest);
  visit_measurements(rows, visit, report);
}

void for_each_measurement_of(Connection& connection, std::int64_t contest, const std::string& parameters,
                             const MeasurementVisitor& visit) {
  Query rows(connection, CLHONE_SELECT_TRIALS "WHERE contest = ? AND parameters = ?" CLHONE_TRIAL_ORDER, contest,
             parameters);
  visit_measurements(rows, visit, {});
}

void for_each_stored_trial(Connection& connection, const Filter& filter, const TrialVisitor& visit,
                           const FaultVisitor& report) {
  const auto visit_contest = [&](std::int64_t id, const Contest& contest) {
    for_each_measurement(
        connection, id, [&](const Measurement& each) { visit(contest, each); }, report);
  };
  for_each_contest(connection, filter, visit_contest, report);
}

void report_orphans(Connection& connection, const FaultVisitor& report) {
  Query rows(connection,
             "SELECT contest, count(*) FROM trials GROUP BY contest HAVING NOT EXISTS (" CLHONE_SELECT_CONTESTS
             "WHERE contests.id = trials.contest)");
  while (rows.next()) {
    report(fmt::format("contest {}: it, or its device, setting or problem, is missing, for {} trials",
                       escape(rows.text(0)), rows.integer(1)));
  }
}

#undef CLHONE_SELECT_CONTESTS
#undef CLHONE_SELECT_TRIALS
#undef CLHONE_TRIAL_ORDER

}  // namespace clhone::db
