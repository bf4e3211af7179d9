#include "tuner/search/replay.hpp"

#include <gtest/gtest.h>

#include "clhone/error.hpp"
#include "tests/search/synthetic_spaces.hpp"

namespace clhone::search::testing {
namespace {

/// The bowl, with a slab of failures and a slab of configs that break a constraint.
RecordedSpace recorded_bowl(std::size_t parameters, std::size_t values) {
  RecordedSpace recorded{.values = grid(parameters, values).values};
  Search search{{grid(parameters, values)}, Strategy::exhaustive, 0};
  for (const Candidate& candidate : run_trials(search, 10'000)) {
    if (candidate.point[0] == 0) continue;
    recorded.times[candidate.point] = candidate.point[1] == 0 ? std::nullopt : std::optional{bowl(candidate)};
  }
  return recorded;
}

TEST(Replay, ReachesTheOptimumWithMoreTrialsThanConfigs) {
  const ReplayResult result = replay(recorded_bowl(2, 5), {.trials = 1000, .seeds = 2, .in_flight = 8});
  EXPECT_DOUBLE_EQ(result.fraction_of_optimum, 1);
  EXPECT_DOUBLE_EQ(result.standard_error, 0);
  EXPECT_EQ(result.fraction_by_trial.size(), 20);
  EXPECT_TRUE(std::ranges::is_sorted(result.fraction_by_trial));
}

TEST(Replay, AveragesOverConsecutiveSeeds) {
  const RecordedSpace recorded = recorded_bowl(3, 8);
  const auto run = [&](std::size_t seeds, std::uint64_t first_seed) {
    return replay(recorded, {.strategy = Strategy::random, .trials = 5, .seeds = seeds, .first_seed = first_seed});
  };
  const double first = run(1, 4).fraction_of_optimum;
  const double second = run(1, 5).fraction_of_optimum;
  EXPECT_NE(first, second);
  EXPECT_NEAR(run(2, 4).fraction_of_optimum, (first + second) / 2, 1e-9);
  EXPECT_NEAR(run(2, 4).standard_error, std::abs(first - second) / 2, 1e-9);
}

TEST(Replay, ScoresZeroUntilAConfigSucceeds) {
  EXPECT_EQ(replay(recorded_bowl(2, 5), {.strategy = Strategy::exhaustive, .trials = 1}).fraction_of_optimum, 0);
}

TEST(Replay, ScoresTheConfigThatNoiseMadeSeemFastest) {
  const auto result = replay(recorded_bowl(2, 5), {.strategy = Strategy::exhaustive, .seeds = 20, .noise = 0.5});
  EXPECT_LT(result.fraction_of_optimum, 0.99);
}

TEST(Replay, ShowsTheModelAheadOfRandomDespiteNoiseIdleParametersAndAsksInFlight) {
  const RecordedSpace recorded = recorded_bowl(4, 9);
  ReplayOptions options{.trials = 60, .seeds = 4, .in_flight = 8, .noise = 0.03, .idle_parameters = 3};
  const double model = replay(recorded, options).fraction_of_optimum;
  options.strategy = Strategy::random;
  EXPECT_GT(model, replay(recorded, options).fraction_of_optimum + 0.1);
}

TEST(Replay, RefusesOptionsOutOfRangeAndASpaceWithNoTime) {
  for (const ReplayOptions& options : {ReplayOptions{.trials = 0},
                                       {.seeds = 0},
                                       {.in_flight = 0},
                                       {.noise = -1},
                                       {.noise = std::nan("")},
                                       {.idle_parameters = 65}}) {
    EXPECT_THROW((void)replay(recorded_bowl(2, 3), options), Error);
  }
  EXPECT_THROW((void)replay({}, {}), Error);
}

}  // namespace
}  // namespace clhone::search::testing
