#include "tuner/tune/standings.hpp"

#include <algorithm>

namespace clhone {

void Standings::note(const db::Trial& trial) {
  Standing& standing = standings_[trial.config];
  if (db::is_failure(trial.outcome)) standing = {.failed = true};
  if (standing.failed) return;
  if (trial.outcome == db::Outcome::too_slow) {
    if (!standing.seconds) standing.estimate = trial.seconds;
    return;
  }
  standing.estimate.reset();
  standing.seconds = trial.seconds;
  if (trial.finalist) standing.seconds_as_finalist = trial.seconds;
}

std::optional<double> Standings::seconds_of(const db::ConfigKey& config) const {
  const auto found = standings_.find(config);
  return found == standings_.end() ? std::nullopt : found->second.seconds;
}

std::optional<double> Standings::best_seconds() const {
  std::optional<double> best;
  for (const auto& [config, standing] : standings_) {
    if (standing.seconds && (!best || standing.seconds < best)) best = standing.seconds;
  }
  return best;
}

std::vector<db::ConfigKey> Standings::ordered_by(std::optional<double> Standing::*time) const {
  std::vector<db::ConfigKey> configs;
  for (const auto& [config, standing] : standings_) {
    if (standing.*time) configs.push_back(config);
  }
  std::ranges::stable_sort(configs, {}, [&](const db::ConfigKey& config) { return *(standings_.at(config).*time); });
  return configs;
}

std::vector<db::ConfigKey> Standings::ranking() const { return ordered_by(&Standing::seconds); }
std::vector<db::ConfigKey> Standings::finalists() const { return ordered_by(&Standing::seconds_as_finalist); }

std::optional<db::ConfigKey> Standings::winner() const {
  std::vector<db::ConfigKey> order = finalists();
  if (order.empty()) order = ranking();
  return order.empty() ? std::nullopt : std::optional(order.front());
}

std::vector<db::ConfigKey> Standings::wrongly_dropped() const {
  const std::optional<double> best = best_seconds();
  std::vector<db::ConfigKey> dropped = ordered_by(&Standing::estimate);
  std::erase_if(dropped, [&](const db::ConfigKey& config) { return best && standings_.at(config).estimate >= best; });
  return dropped;
}

}  // namespace clhone
