#include "db/ranking.hpp"

#include <tuple>
#include <unordered_set>

namespace clhone::db {
namespace {

/// Sums up one config's trials, given oldest first.
struct Standing {
  std::optional<Measurement> best;
  std::optional<Measurement> latest_finalist;
  std::optional<Measurement> first_failure;

  void add(const Measurement& measurement) {
    if (is_failure(measurement.outcome) && !first_failure) first_failure = measurement;
    if (measurement.outcome == Outcome::ok && measurement.finalist) latest_finalist = measurement;
    if (outranks(measurement, best)) best = measurement;
  }

  /// A failure outranks nothing, so a failed config is out.
  [[nodiscard]] const std::optional<Measurement>& verdict() const {
    if (first_failure) return first_failure;
    return latest_finalist ? latest_finalist : best;
  }
};

void for_each_standing(Connection& connection, std::int64_t contest,
                       const std::function<void(const Standing&)>& visit) {
  Standing standing;
  std::string parameters;
  for_each_measurement(connection, contest, [&](const Measurement& measurement) {
    if (measurement.parameters != parameters) {
      visit(standing);
      standing = {};
      parameters = measurement.parameters;
    }
    standing.add(measurement);
  });
  visit(standing);
}

}  // namespace

bool outranks(const Measurement& a, const std::optional<Measurement>& b) {
  if (a.outcome != Outcome::ok) return false;
  return !b || std::tie(b->finalist, a.seconds, a.parameters, a.measured_at, a.message) <
                   std::tie(a.finalist, b->seconds, b->parameters, b->measured_at, b->message);
}

std::optional<Measurement> derive_entry(Connection& connection, std::int64_t contest, const std::string& parameters) {
  Standing standing;
  for_each_measurement_of(connection, contest, parameters, [&](const Measurement& each) { standing.add(each); });
  return standing.first_failure ? std::nullopt : standing.verdict();
}

std::optional<Measurement> derive_winner(Connection& connection, std::int64_t contest) {
  std::optional<Measurement> winner;
  for_each_standing(connection, contest, [&](const Standing& standing) {
    if (const auto& verdict = standing.verdict(); verdict && outranks(*verdict, winner)) winner = verdict;
  });
  return winner;
}

std::optional<Measurement> read_winner(Connection& connection, std::int64_t contest, std::int64_t trial) {
  auto winner = read_measurement(connection, contest, trial);
  if (winner && winner->outcome == Outcome::ok) return winner;
  return derive_winner(connection, contest);
}

void for_each_decisive(Connection& connection, std::int64_t contest, const MeasurementVisitor& visit) {
  const auto winner = derive_winner(connection, contest);
  std::unordered_set<std::int64_t> decisive;
  if (winner) decisive.insert(winner->id);
  for_each_standing(connection, contest, [&](const Standing& standing) {
    const auto& verdict = standing.verdict();
    if (!standing.best || !verdict || !outranks(*standing.best, winner)) return;
    if (!winner || winner->id != verdict->id) decisive.insert({standing.best->id, verdict->id});
  });
  for_each_measurement(connection, contest, [&](const Measurement& measurement) {
    if (decisive.contains(measurement.id)) visit(measurement);
  });
}

}  // namespace clhone::db
