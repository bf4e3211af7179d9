#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "clhone/error.hpp"
#include "tests/search/synthetic_spaces.hpp"

namespace clhone::search::testing {
namespace {

class EveryStrategy : public ::testing::TestWithParam<Strategy> {
 protected:
  static Search search_of(std::vector<Space> spaces, std::uint64_t seed = 1) {
    return {std::move(spaces), GetParam(), seed};
  }
};

std::string strategy_name(const ::testing::TestParamInfo<Strategy>& instance) {
  return std::array{"model", "random", "exhaustive"}.at(instance.index);
}

INSTANTIATE_TEST_SUITE_P(Search, EveryStrategy,
                         ::testing::Values(Strategy::model, Strategy::random, Strategy::exhaustive), strategy_name);

TEST_P(EveryStrategy, AsksForEachValidConfigOfSmallSpacesOnce) {
  Space even_sums = grid(3, 4);
  even_sums.is_valid = [](const Point& point) { return (point[0] + point[1] + point[2]) % 2 == 0; };
  Search search = search_of({even_sums, grid(2, 3)});
  const auto asked = run_trials(search, 1000);
  EXPECT_EQ(asked.size(), 32 + 9);
  EXPECT_EQ(count_distinct(asked), 32 + 9);
  for (const Candidate& candidate : asked) EXPECT_TRUE(candidate.space == 1 || even_sums.is_valid(candidate.point));
  EXPECT_FALSE(search.ask());
}

TEST_P(EveryStrategy, CoversASpaceWithNoAnswerInSight) {
  Search search = search_of({grid(2, 7)});
  std::set<Candidate> asked;
  while (const auto candidate = search.ask()) ASSERT_TRUE(asked.insert(*candidate).second);
  EXPECT_EQ(asked.size(), 49);
}

TEST_P(EveryStrategy, AsksNothingOfEmptySpaces) {
  EXPECT_FALSE(search_of({}).ask());
  EXPECT_FALSE(search_of({Space{{{1, 2}, {}}, grid(0, 0).is_valid}}).ask());
  for (Space space : {grid(0, 0), grid(3, 4), grid(7, 10)}) {
    space.is_valid = [](const Point&) { return false; };
    EXPECT_FALSE(search_of({space}).ask());
  }
}

TEST_P(EveryStrategy, HandlesParametersOfOneOrTwoValuesAndNoParameters) {
  Search search = search_of({grid(0, 0), grid(3, 1), grid(4, 2)});
  EXPECT_EQ(count_distinct(run_trials(search, 100)), 1 + 1 + 16);
}

TEST_P(EveryStrategy, GoesOnWhenTimesSayNothing) {
  using Limits = std::numeric_limits<double>;
  for (const auto seconds : std::vector<std::optional<double>>{{}, 1, 0, -1, Limits::quiet_NaN(), Limits::infinity()}) {
    Search search = search_of({grid(2, 5), grid(2, 3)});
    EXPECT_EQ(count_distinct(run_trials(search, 100, [&](const Candidate&) { return seconds; })), 25 + 9);
  }
}

TEST_P(EveryStrategy, ChecksFewConfigsOfAHugeSpace) {
  std::size_t checks = 0;
  Space space = grid(12, 10);
  space.is_valid = [&](const Point&) { return ++checks > 0; };
  Search search = search_of({space});
  EXPECT_EQ(count_distinct(run_trials(search, 20)), 20);
  EXPECT_LT(checks, 20 * 2000);
}

TEST_P(EveryStrategy, AnEmptySpaceDoesNotHoldUpTheOthers) {
  std::size_t checks = 0;
  Space empty = grid(12, 10);
  empty.is_valid = [&](const Point&) { return ++checks == 0; };
  Search search = search_of({empty, grid(3, 5)});
  EXPECT_EQ(count_in_space(run_trials(search, 5), 1), 5);
  EXPECT_LT(checks, 5 * 10'000);
}

TEST_P(EveryStrategy, FindsConfigsUnderAChainOfDivisibility) {
  Space space = grid(10, 32);
  space.is_valid = [](const Point& point) {
    return std::ranges::adjacent_find(point, [](auto left, auto right) { return (right + 1) % (left + 1) != 0; }) ==
           point.end();
  };
  Search search = search_of({space});
  const auto asked = run_trials(search, 60);
  EXPECT_EQ(count_distinct(asked), 60);
  for (const Candidate& candidate : asked) EXPECT_TRUE(space.is_valid(candidate.point));
}

TEST_P(EveryStrategy, WalksFromAKnownConfigToAllThatTwoParameterMovesReach) {
  const Point known{0, 0, 3, 3, 7, 1, 9, 4, 0, 8, 2, 6};
  Space space = grid(12, 10);
  space.is_valid = [&](const Point& point) {
    return point[0] == point[1] && point[2] == point[3] && point[2] < 4 &&
           std::equal(point.begin() + 4, point.end(), known.begin() + 4);
  };
  Search search = search_of({space});
  search.suggest({0, known});
  EXPECT_EQ(count_distinct(run_trials(search, 40)), 40);
}

TEST_P(EveryStrategy, FindsALoneConfigAmongAHundredThousand) {
  Space space = grid(5, 10);
  space.is_valid = [lone = Point{9, 1, 7, 0, 4}](const Point& point) { return point == lone; };
  Search search = search_of({space});
  EXPECT_EQ(run_trials(search, 10).size(), 1);
}

TEST_P(EveryStrategy, AsksForFreshValidSuggestionsFirstAndInOrder) {
  Space space = grid(2, 5);
  space.is_valid = [](const Point& point) { return point[0] != 0; };
  Search search = search_of({space, grid(1, 3)});
  for (const Candidate& candidate : {Candidate{1, {2}}, {0, {0, 0}}, {1, {2}}, {0, {3, 3}}, {0, {4, 1}}}) {
    search.suggest(candidate);
  }
  search.tell({0, {3, 3}}, 1);
  EXPECT_THAT(run_trials(search, 2), ::testing::ElementsAre(Candidate{1, {2}}, Candidate{0, {4, 1}}));
}

TEST_P(EveryStrategy, ResumesWithoutRepeatingThousandsOfTrials) {
  Search earlier{{grid(5, 5)}, Strategy::random, 7};
  auto trials = run_trials(earlier, 3100);
  Search search = search_of({grid(5, 5)});
  for (const Candidate& candidate : trials) search.tell(candidate, bowl(candidate));
  std::ranges::copy(run_trials(search, 100), std::back_inserter(trials));
  EXPECT_EQ(trials.size(), 3125);
  EXPECT_EQ(count_distinct(trials), 3125);
}

TEST_P(EveryStrategy, RepeatsItselfForEqualSeeds) {
  Search first = search_of({grid(5, 6)}, 3);
  Search second = search_of({grid(5, 6)}, 3);
  EXPECT_EQ(run_trials(first, 20), run_trials(second, 20));
}

TEST(Search, ExhaustiveGoesInOrder) {
  Search search{{grid(3, 3)}, Strategy::exhaustive, 1};
  EXPECT_TRUE(std::ranges::is_sorted(run_trials(search, 100)));
}

TEST(Search, RefusesCandidatesOutsideItsSpaces) {
  Search search{{grid(2, 3)}, Strategy::model, 1};
  EXPECT_THROW(search.tell({1, {0, 0}}, 1), Error);
  EXPECT_THROW(search.tell({0, {0}}, 1), Error);
  EXPECT_THROW(search.suggest({0, {0, 3}}), Error);
}

}  // namespace
}  // namespace clhone::search::testing
