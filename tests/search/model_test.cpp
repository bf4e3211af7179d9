#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <numeric>

#include "tests/search/synthetic_spaces.hpp"
#include "tuner/search/gaussian_process.hpp"
#include "tuner/search/statistics.hpp"

namespace clhone::search::testing {
namespace {

TEST(Model, ComesCloseToTheBestOfAMillionConfigs) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    Search search{{grid(6, 10)}, Strategy::model, seed};
    EXPECT_LT(best_in_bowl(run_trials(search, 100)), 1.35) << seed;
  }
}

TEST(Model, OpensNearTheEndsOfTheListsWhereParametersAreFew) {
  // None is a power of two.
  std::vector<double> sizes(16);
  std::iota(sizes.begin(), sizes.end(), 33);
  std::size_t near_an_end = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Search search{{Space{std::vector(2, sizes), [](const Point&) { return true; }}}, Strategy::model, seed};
    const Point first = run_trials(search, 1).at(0).point;
    for (const std::size_t index : first) near_an_end += index < 2 || index > 13 ? 1 : 0;
  }
  EXPECT_GE(near_an_end, 16);
}

TEST(Model, LearnsWhereConfigsFail) {
  const auto fails = [](const Candidate& candidate) { return candidate.point[0] >= 5; };
  Search search{{grid(4, 10)}, Strategy::model, 1};
  const auto asked = run_trials(search, 60, [&](const Candidate& candidate) {
    return fails(candidate) ? std::nullopt : std::optional{bowl(candidate)};
  });
  EXPECT_LT(std::ranges::count_if(asked, fails), 18);
}

TEST(Model, UsesTheBestOfMoreResumedTrialsThanItRemembers) {
  Search earlier{{grid(6, 10)}, Strategy::random, 1};
  const auto trials = run_trials(earlier, 2000);
  Search search{{grid(6, 10)}, Strategy::model, 1};
  for (const Candidate& candidate : trials) search.tell(candidate, bowl(candidate));
  EXPECT_LT(best_in_bowl(run_trials(search, 20)), best_in_bowl(trials));
}

TEST(Model, SpreadsTheCandidatesInFlight) {
  Search search{{grid(2, 100)}, Strategy::model, 1};
  run_trials(search, 10);
  std::set<Point> cells;
  for (int ask = 0; ask < 16; ++ask) {
    const Point point = search.ask().value_or(Candidate{}).point;
    cells.insert({point.at(0) / 5, point.at(1) / 5});
  }
  EXPECT_GE(cells.size(), 8);
}

TEST(Model, GivesFarSlowerVariantsAHandfulOfTrials) {
  Search search{{grid(4, 8), grid(6, 8), grid(4, 8)}, Strategy::model, 1};
  const auto asked = run_trials(search, 120, [](const Candidate& candidate) {
    return bowl(candidate) * std::vector{10, 1, 1000}[candidate.space];
  });
  EXPECT_LE(count_in_space(asked, 0), 8);
  EXPECT_LE(count_in_space(asked, 2), 5);
}

TEST(Model, ReturnsToAVariantThatBeganBadly) {
  for (const auto bad_start : {std::optional<double>{}, std::optional{50.0}}) {
    Search search{{grid(4, 8), grid(4, 8)}, Strategy::model, 1};
    int unlucky_trials = 0;
    const auto asked = run_trials(search, 120, [&](const Candidate& candidate) -> std::optional<double> {
      if (candidate.space == 0) return 3 * bowl(candidate);
      return ++unlucky_trials <= 4 ? bad_start : bowl(candidate);
    });
    EXPECT_GE(count_in_space(asked, 1), 40);
  }
}

TEST(NormalScores, FollowRanksWithFailuresTiedForLast) {
  const double failure = std::numeric_limits<double>::infinity();
  const auto scores = normal_scores(std::vector{failure, 1.0, 1e9, failure});
  EXPECT_EQ(scores, normal_scores(std::vector{3.0, 1.0, 2.0, 3.0}));
  EXPECT_LT(scores[1], scores[2]);
  EXPECT_LT(scores[2], scores[0]);
}

TEST(NormalScores, AreZeroForEqualTimes) {
  EXPECT_THAT(normal_scores(std::vector{2.0, 2.0, 2.0}), ::testing::Each(0.0F));
}

TEST(GaussianProcess, IsSurerNearAPendingPointWithoutChangingItsMean) {
  const GaussianProcess process{{1}};
  const std::vector targets{-1.0F, 1.0F};
  const std::vector query{0.9F};
  const Prediction before = process.predict(std::vector{0.0F, 0.3F}, targets, query).front();
  const Prediction after = process.predict(std::vector{0.0F, 0.3F, 1.0F}, targets, query).front();
  EXPECT_NEAR(after.mean, before.mean, 1e-4);
  EXPECT_LT(after.deviation, before.deviation / 2);
}

TEST(GaussianProcess, LearnsToIgnoreAFeatureThatDoesNothing) {
  std::vector<float> points;
  std::vector<float> targets;
  for (const float active : {0.0F, 0.25F, 0.5F, 0.75F, 1.0F}) {
    for (const float idle : {0.0F, 0.1F, 0.2F, 0.3F}) {
      points.insert(points.end(), {active, idle});
      targets.push_back(std::sin(6 * (active - 0.5F)));
    }
  }
  GaussianProcess process{{0.6F, 0.6F}};
  const std::vector far_along_idle{0.25F, 1.0F};
  const Prediction before = process.predict(points, targets, far_along_idle).front();
  process.learn(points, targets, 40);
  const Prediction after = process.predict(points, targets, far_along_idle).front();
  EXPECT_NEAR(after.mean, std::sin(-1.5), 0.1);
  EXPECT_LT(after.deviation, before.deviation / 2);
}

}  // namespace
}  // namespace clhone::search::testing
