#include "tuner/search/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <deque>
#include <limits>
#include <utility>

#include "clhone/error.hpp"
#include "tuner/search/random.hpp"

namespace clhone::search {
namespace {

constexpr std::size_t max_idle_parameters = 64;
constexpr double no_time = std::numeric_limits<double>::infinity();

void check_options(const ReplayOptions& options) {
  if (options.trials == 0) throw Error{"a replay needs at least one trial"};
  if (options.seeds == 0) throw Error{"a replay needs at least one seed"};
  if (options.in_flight == 0) throw Error{"a replay needs at least one candidate in flight"};
  if (std::isnan(options.noise) || options.noise < 0 || options.noise > 1) {
    throw Error{fmt::format("the noise is {}; give a fraction from 0 to 1, such as 0.03", options.noise)};
  }
  if (options.idle_parameters > max_idle_parameters) {
    throw Error{fmt::format("a replay takes at most {} idle parameters", max_idle_parameters)};
  }
}

/// Drops the idle parameters, which come last.
Point recorded_part(const RecordedSpace& recorded, const Point& point) {
  return {point.begin(), point.begin() + std::ssize(recorded.values)};
}

Space searchable_space(const RecordedSpace& recorded, std::size_t idle_parameters) {
  Space space{recorded.values,
              [&recorded](const Point& point) { return recorded.times.contains(recorded_part(recorded, point)); }};
  space.values.insert(space.values.end(), idle_parameters, {1, 2, 4, 8});
  return space;
}

/// After each trial, the recorded time of the config that has seemed fastest.
std::vector<double> replay_once(const RecordedSpace& recorded, const ReplayOptions& options, std::uint64_t seed) {
  Search search{{searchable_space(recorded, options.idle_parameters)}, options.strategy, seed};
  Random noise{~seed};
  std::deque<Candidate> in_flight;
  std::vector<double> winners;
  double winner = no_time;
  double winner_as_measured = no_time;
  while (true) {
    while (in_flight.size() < options.in_flight && winners.size() + in_flight.size() < options.trials) {
      auto candidate = search.ask();
      if (!candidate) break;
      in_flight.push_back(std::move(*candidate));
    }
    if (in_flight.empty()) return winners;

    const double time = recorded.times.at(recorded_part(recorded, in_flight.front().point)).value_or(no_time);
    const double measured = time * std::exp(options.noise * noise.normal());
    search.tell(in_flight.front(), time == no_time ? std::nullopt : std::optional{measured});
    in_flight.pop_front();
    if (measured < winner_as_measured) {
      winner = time;
      winner_as_measured = measured;
    }
    winners.push_back(winner);
  }
}

}  // namespace

ReplayResult replay(const RecordedSpace& recorded, const ReplayOptions& options) {
  check_options(options);
  double optimum = no_time;
  for (const auto& [point, time] : recorded.times) optimum = std::min(optimum, time.value_or(no_time));
  if (optimum == no_time) throw Error{"the recorded space has no config with a time, so it has no optimum"};

  const auto seeds = static_cast<double>(options.seeds);
  std::vector<double> curve;
  double sum = 0;
  double sum_of_squares = 0;
  std::size_t proposals = 0;
  const std::clock_t start = std::clock();
  for (std::size_t run = 0; run < options.seeds; ++run) {
    const std::vector<double> winners = replay_once(recorded, options, options.first_seed + run);
    if (winners.empty()) {
      throw Error{
          fmt::format("the search found none of the {} recorded configs among all the combinations of their "
                      "values; replay a space that was measured in full",
                      recorded.times.size())};
    }
    proposals += winners.size();
    // A run that ended early keeps its last result.
    curve.resize(std::max(curve.size(), winners.size()), sum / seeds);
    for (std::size_t trial = 0; trial < curve.size(); ++trial) {
      curve[trial] += optimum / winners[std::min(trial, winners.size() - 1)] / seeds;
    }
    const double fraction = optimum / winners.back();
    sum += fraction;
    sum_of_squares += fraction * fraction;
  }
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  const double variance = options.seeds > 1 ? std::max(sum_of_squares - sum * sum / seeds, 0.0) / (seeds - 1) : 0;
  return {.fraction_of_optimum = sum / seeds,
          .standard_error = std::sqrt(variance / seeds),
          .seconds_per_proposal = seconds / static_cast<double>(proposals),
          .fraction_by_trial = std::move(curve)};
}

}  // namespace clhone::search
