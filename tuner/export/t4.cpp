#include "tuner/export/t4.hpp"

#include <algorithm>
#include <map>
#include <ostream>
#include <vector>

#include "src/support/fail.hpp"
#include "tuner/tune/standings.hpp"

namespace clhone::exports {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kMilliseconds = 1e3;

/// Oldest first.
std::vector<db::Trial> comparable_trials(const Rows& rows) {
  std::vector<db::Trial> trials;
  rows([&](const db::Trial& trial) {
    const db::Trial& first = trials.empty() ? trial : trials.front();
    if (trial.problem != first.problem) {
      fail("a T4 file holds one problem, and there are {} and {}; choose with --problem", db::to_string(first.problem),
           db::to_string(trial.problem));
    }
    if (trial.setting.device.name != first.setting.device.name) {
      fail("a T4 file holds one device, and there are {} and {}; choose with --device", first.setting.device.name,
           trial.setting.device.name);
    }
    trials.push_back(trial);
  });
  if (trials.empty()) fail("there are no trials to export; see 'clhone db list'");
  std::ranges::stable_sort(trials, {}, &db::Trial::measured_at);

  const db::Setting setting = trials.back().setting;
  std::erase_if(trials, [&](const db::Trial& trial) { return trial.setting != setting; });
  std::map<std::string, std::string> sources;
  for (const db::Trial& trial : trials) sources[trial.config.variant] = trial.config.source_hash;
  std::erase_if(trials,
                [&](const db::Trial& trial) { return trial.config.source_hash != sources[trial.config.variant]; });
  return trials;
}

const char* invalidity_of(db::Outcome outcome) {
  using enum db::Outcome;
  switch (outcome) {
    case ok:
      return "correct";
    case build_failed:
      return "compile";
    case wrong_result:
    case out_of_bounds:
      return "correctness";
    case too_slow:
    case build_timeout:
    case timeout:
    case device_reset:
      return "timeout";
    default:
      return "runtime";
  }
}

Json measurement(const char* name, Json value, const char* unit) {
  return {{"name", name}, {"value", std::move(value)}, {"unit", unit}};
}

/// Of the trials of one config.
Json t4_result(const std::vector<const db::Trial*>& trials, const Standings::Standing& standing, Json configuration) {
  Json runtimes = Json::array();
  db::Outcome outcome = standing.seconds ? db::Outcome::ok : db::Outcome::too_slow;
  for (const db::Trial* trial : trials) {
    if (trial->outcome == db::Outcome::ok) runtimes.push_back(*trial->seconds * kMilliseconds);
    if (db::is_failure(trial->outcome)) outcome = trial->outcome;
  }
  Json measurements = Json::array();
  if (const auto seconds = standing.seconds_as_finalist ? standing.seconds_as_finalist : standing.seconds) {
    measurements.push_back(measurement("time", *seconds * kMilliseconds, "ms"));
  } else {
    measurements.push_back(measurement("outcome", db::name_of(outcome), ""));
  }
  if (standing.estimate)
    measurements.push_back(measurement("estimated_time", *standing.estimate * kMilliseconds, "ms"));
  return {{"timestamp", timestamp_of(trials.front()->measured_at)},
          {"configuration", std::move(configuration)},
          {"times", {{"runtimes", runtimes}}},
          {"invalidity", invalidity_of(outcome)},
          {"correctness", outcome == db::Outcome::ok ? 1 : 0},
          {"measurements", measurements},
          {"objectives", Json::array({"time"})}};
}

std::string one_line(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::size_t write_t4(const Rows& rows, std::ostream& out) {
  const std::vector<db::Trial> trials = comparable_trials(rows);
  Standings standings;
  std::map<db::ConfigKey, std::vector<const db::Trial*>> by_config;
  for (const db::Trial& trial : trials) {
    standings.note(trial);
    by_config[trial.config].push_back(&trial);
  }

  // Readers expect the same keys in every configuration.
  const bool has_variants = by_config.begin()->first.variant != by_config.rbegin()->first.variant;
  Json blank = has_variants ? Json{{"variant", nullptr}} : Json::object();
  for (const auto& [config, its_trials] : by_config) {
    const Json values = parameters_json(config.parameters);
    for (const auto& item : values.items()) blank[item.key()] = nullptr;
  }

  const db::Setting& setting = trials.front().setting;
  const Json metadata{{"timeunit", "milliseconds"},
                      {"problem", db::to_string(trials.front().problem)},
                      {"device", setting.device.name},
                      {"platform", setting.platform},
                      {"driver", setting.driver}};
  out << R"({"schema_version":"1.0.0","metadata":)" << one_line(metadata) << R"(,"results":[)";
  for (const db::Trial& trial : trials) {
    const std::vector<const db::Trial*>& its_trials = by_config.at(trial.config);
    if (its_trials.front() != &trial) continue;
    Json configuration = blank;
    configuration.update(parameters_json(trial.config.parameters));
    if (has_variants) configuration["variant"] = trial.config.variant;
    out << (&trial == trials.data() ? "\n" : ",\n")
        << one_line(t4_result(its_trials, standings.all().at(trial.config), std::move(configuration)));
  }
  out << "\n]}\n";
  return trials.size();
}

}  // namespace clhone::exports
