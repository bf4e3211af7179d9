#include "tuner/tune/finals.hpp"

#include <algorithm>
#include <cmath>

#include "src/support/numbers.hpp"

namespace clhone {
namespace {

constexpr std::size_t kFinalistsOfEachKind = 4;
constexpr double kContenderRatio = 1.2;

constexpr std::size_t kLeastRounds = 5;
constexpr std::size_t kMostRounds = 15;
constexpr double kGainThatMatters = 0.005;
// In standard errors. The challenger is the best of several, so two would be crossed too often by chance.
constexpr double kClearLead = 3;
// The spread of single times that is assumed while there are too few rounds to tell.
constexpr double kAssumedSpread = 0.02;

}  // namespace

void Finals::disqualify(const db::ConfigKey& config) {
  std::erase(entrants_, config);
  if (incumbent_ == config) incumbent_.reset();
}

double Finals::seconds_of(const db::ConfigKey& config) const {
  // Relative to each round's level, so that drift cannot reorder the entrants.
  std::vector<double> levels;
  std::vector<double> ratios;
  for (const Round& round : rounds_) {
    std::vector<double> times;
    times.reserve(entrants_.size());
    for (const db::ConfigKey& entrant : entrants_) times.push_back(round.at(entrant));
    levels.push_back(median(times));
    ratios.push_back(round.at(config) / levels.back());
  }
  return median(levels) * median(ratios);
}

std::pair<double, double> Finals::lead(const db::ConfigKey& a, const db::ConfigKey& b) const {
  std::vector<double> leads;
  for (const Round& round : rounds_) leads.push_back(std::log(round.at(b) / round.at(a)));
  const double middle = median(leads);
  for (double& value : leads) value = std::abs(value - middle);
  // From the median deviation, which one stalled launch does not move.
  constexpr double deviations_per_median_deviation = 1.4826;
  const double spread = leads.size() < 3 ? kAssumedSpread : deviations_per_median_deviation * median(leads);
  return {middle, spread / std::sqrt(static_cast<double>(leads.size()))};
}

db::ConfigKey Finals::fastest() const {
  return std::ranges::min(entrants_, {}, [&](const db::ConfigKey& config) { return seconds_of(config); });
}

bool Finals::is_settled() const {
  if (entrants_.empty() || rounds_.size() >= kMostRounds) return true;
  if (rounds_.size() < kLeastRounds) return false;
  const db::ConfigKey leader = fastest();
  return std::ranges::all_of(entrants_, [&](const db::ConfigKey& other) {
    const auto [gain, error] = lead(leader, other);
    return gain > 2 * kClearLead * error || error < kGainThatMatters / kClearLead;
  });
}

db::ConfigKey Finals::winner() const {
  db::ConfigKey leader = fastest();
  if (!incumbent_) return leader;
  const auto [gain, error] = lead(leader, *incumbent_);
  return gain > std::max(kGainThatMatters, kClearLead * error) ? leader : *incumbent_;
}

Finals finals_among(const Standings& standings, const std::optional<db::ConfigKey>& defaults,
                    const std::optional<db::ConfigKey>& served) {
  std::vector<db::ConfigKey> entrants = standings.finalists();
  entrants.resize(std::min(entrants.size(), kFinalistsOfEachKind));
  const bool defaults_passed = defaults && standings.seconds_of(*defaults);
  std::optional<db::ConfigKey> incumbent = defaults_passed ? defaults : std::nullopt;
  if (served && standings.seconds_of(*served)) incumbent = served;
  if (!entrants.empty()) incumbent = entrants.front();

  const auto enter = [&](const db::ConfigKey& config) {
    if (std::ranges::count(entrants, config) == 0) entrants.push_back(config);
  };
  const std::vector<db::ConfigKey> ranking = standings.ranking();
  for (std::size_t place = 0; place < std::min(ranking.size(), kFinalistsOfEachKind); ++place) {
    if (*standings.seconds_of(ranking[place]) <= kContenderRatio * *standings.best_seconds()) enter(ranking[place]);
  }
  if (incumbent) enter(*incumbent);
  if (defaults_passed) enter(*defaults);
  return {entrants, incumbent};
}

}  // namespace clhone
