#include <cmath>
#include <limits>
#include <set>

#include "tests/db/fixture.hpp"

namespace clhone::db {
namespace {

using Winners = DatabaseTest;
using Attempts = DatabaseTest;
using Nearest = DatabaseTest;

TEST(ProblemWord, ListsSizesThenTraits) {
  EXPECT_EQ(to_string(gemm(16, 4096)), "gemm:m=16,n=4096,type=f32");
  EXPECT_EQ(to_string({"blur", "", {{"width", 8}}}), "blur:width=8");
  EXPECT_EQ(to_string({"blur", "type=f16", {}}), "blur:type=f16");
  EXPECT_EQ(to_string({"blur", "", {}}), "blur");
}

TEST_F(Winners, AFinalistCompetesByItsLatestTimeAndBeatsAnyOther) {
  const std::vector trials{timed("A", 1), finalist("B", 2), finalist("C", 3), finalist("B", 4)};
  make("tuning.db", trials);
  EXPECT_THAT(lookup(), ElementsAre(trials[2]));
}

TEST_F(Winners, AConfigThatEverFailedIsOut) {
  const std::vector trials{failed("A"), timed("A", 1), finalist("B", 2), timed("C", 3), failed("B")};
  make("tuning.db", trials);
  EXPECT_THAT(lookup(), ElementsAre(trials[3]));
  Database database = Database::write(file);
  database.add(std::vector{failed("C")});
  EXPECT_THAT(lookup(), IsEmpty());
  EXPECT_THAT(database.devices(), IsEmpty());
}

TEST_F(Winners, AShortTuneAfterALongOneIsNoWorse) {
  const Trial best = finalist("A", 1);
  make("tuning.db", {timed("A", 1.1), timed("B", 2), best});
  Database::write(file).add(std::vector{timed("C", 0.9), finalist("C", 1.5)});
  EXPECT_THAT(lookup(), ElementsAre(best));
}

TEST_F(Winners, EachVariantSourceAndDriverHasItsOwn) {
  std::vector trials{finalist("A", 9), timed("A", 1), timed("A", 2), timed("A", 3)};
  trials[1].config.variant = "plain";
  trials[2].config.source_hash = "def456";
  trials[3].setting.driver = "2.0";
  make("tuning.db", trials);
  EXPECT_EQ(lookup(), trials);
  EXPECT_THAT(Database::read(file, 0ms).devices(), ElementsAre(card.device));
}

bool can_win(const Trial& trial, const std::vector<Trial>& all) {
  return trial.outcome == Outcome::ok && std::ranges::none_of(all, [&](const Trial& other) {
           if (other.setting != trial.setting || other.problem != trial.problem || other.config != trial.config)
             return false;
           const bool later = std::tie(other.measured_at, other.seconds) > std::tie(trial.measured_at, trial.seconds);
           return is_failure(other.outcome) ||
                  (other.outcome == Outcome::ok && other.finalist && trial.finalist && later);
         });
}

std::vector<Trial> winners_by_definition(std::vector<Trial> all) {
  std::ranges::sort(all, {}, [](const Trial& trial) {
    return std::tuple(!trial.finalist, trial.seconds, trial.config, trial.measured_at);
  });
  std::set<std::tuple<Setting, ProblemKey, std::string>> taken;
  std::vector<Trial> winners;
  for (const Trial& trial : all) {
    if (can_win(trial, all) && taken.emplace(trial.setting, trial.problem, trial.config.variant).second) {
      winners.push_back(trial);
    }
  }
  return winners;
}

TEST_F(Winners, FollowTheRuleAfterEveryBatch) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    Database database = scratch_database(file);
    std::vector<Trial> all;
    while (all.size() < 60) {
      const auto batch = random_trials(random, 1 + static_cast<int>(random() % 8));
      database.add(batch);
      all.insert(all.end(), batch.begin(), batch.end());
      ASSERT_THAT(database.nearest_winners(card.device, gemm(64), 6, 4),
                  UnorderedElementsAreArray(winners_by_definition(all)))
          << "seed " << seed;
    }
    EXPECT_THAT(check(database), IsEmpty());
  }
}

TEST_F(Winners, ABatchWithAnImpossibleTimeIsRefusedWhole) {
  Database database = scratch_database(file);
  const double infinity = std::numeric_limits<double>::infinity();
  for (const double seconds : {0.0, -1.0, std::nan(""), infinity}) {
    EXPECT_THAT(
        [&] {
          database.add(std::vector{timed("A", 1), timed("B", seconds)});
        },
        fails_with("finite and positive"));
  }
  Trial untimed = timed("A", 1);
  untimed.seconds.reset();
  EXPECT_THAT([&] { database.add({&untimed, 1}); }, fails_with("no time"));
  EXPECT_THAT(trials_of(database), IsEmpty());
}

TEST_F(Winners, TrialsComeBackOldestFirstAndOnce) {
  std::vector trials{timed("Z", 1), failed("A"), timed("M", 2)};
  trials[1].config.variant = "plain";
  trials[1].message = "line 1\nline 2";
  make("tuning.db", {trials[2], trials[1], of_problem(gemm(8), trials[0]), trials[0], trials[1]});
  EXPECT_EQ(Database::read(file, 0ms).trials(card, gemm(64)), trials);
}

TEST_F(Attempts, CountUntilATrialFollows) {
  const Trial first = timed("A", 1);
  const ConfigKey second = timed("B", 1).config;
  Database database = scratch_database(file);
  const auto unfinished = [&] { return Database::read(file, 0ms).unfinished_attempts(card, gemm(64)); };
  for (int i = 0; i < 3; ++i) database.begin_attempt(card, gemm(64), first.config);
  database.withdraw_attempt(card, gemm(64), first.config);
  EXPECT_THAT(unfinished(), ElementsAre(std::pair(first.config, 2)));
  EXPECT_THAT(database.unfinished_attempts(card, gemm(8)), IsEmpty());
  database.add({&first, 1});
  database.begin_attempt(card, gemm(64), second);
  EXPECT_THAT(unfinished(), ElementsAre(std::pair(second, 1)));
  EXPECT_THAT(lookup(), ElementsAre(first));
  for (int i = 0; i < 2; ++i) database.withdraw_attempt(card, gemm(64), second);
  EXPECT_THAT(unfinished(), IsEmpty());
}

TEST_F(Nearest, TheLimitIsInclusiveAndZeroCountsAsOne) {
  make("tuning.db", {of_problem(gemm(3, 1), timed("A", 1))});
  EXPECT_THAT(lookup(gemm(192, 0)), SizeIs(1));
  EXPECT_THAT(lookup(gemm(193, 0)), IsEmpty());
}

TEST_F(Nearest, OtherDevicesOperationsTraitsAndSizeNamesNeverMatch) {
  std::vector trials(4, timed("A", 1));
  trials[0].setting.device.compute_units = 41;
  trials[1].problem.operation = "gemv";
  trials[2].problem.traits = "type=f16";
  trials[3].problem.sizes[1].name = "k";
  make("tuning.db", trials);
  EXPECT_THAT(lookup(), IsEmpty());
}

TEST_F(Nearest, AnOpenReaderSeesLaterWrites) {
  Database writer = scratch_database(file);
  Database reader = Database::read(file, 0ms);
  for (std::size_t count = 1; count <= 3; ++count) {
    writer.add(std::vector{of_problem(gemm(8 << count), timed("A", 1))});
    EXPECT_THAT(reader.nearest_winners(card.device, gemm(64), 6, 4), SizeIs(count));
  }
}

ProblemKey random_shape(std::mt19937& random, std::size_t dimensions) {
  ProblemKey problem{"op", "", {}};
  for (std::size_t i = 0; i < dimensions; ++i) {
    const auto draw = static_cast<std::int64_t>(random());
    // Ties, a crowd in one cell, ordinary sizes, and the extremes.
    const std::array<std::int64_t, 5> choices{1 << draw % 8, 1'000'000 + draw % 100, draw % 300, draw % 5000,
                                              std::numeric_limits<std::int64_t>::max() >> draw % 64};
    problem.sizes.push_back({"s" + std::to_string(i), choices.at(random() % choices.size())});
  }
  return problem;
}

TEST_F(Nearest, AgreesWithBruteForceForAnyNumberOfSizes) {
  for (std::size_t dimensions = 0; dimensions <= 9; ++dimensions) {
    std::mt19937 random(static_cast<unsigned>(dimensions));
    std::map<std::vector<Size>, std::vector<Trial>> by_shape;
    std::vector<Trial> trials;
    for (int i = 0; i < 500; ++i) {
      trials.push_back(of_problem(random_shape(random, dimensions), timed("A", 1 + i)));
      trials.back().config.variant = std::to_string(i);
      by_shape[trials.back().problem.sizes].push_back(trials.back());
    }
    Database database = scratch_database(file);
    database.add(trials);
    for (int query = 0; query < 40; ++query) {
      const ProblemKey wanted = query % 4 == 0 ? trials[random() % 500].problem : random_shape(random, dimensions);
      const double limit = std::array{0.0, 6.0, 30.0, 1000.0}.at(random() % 4);
      const std::size_t count = random() % 7;
      const auto away = [&](const std::vector<Size>& sizes) { return distance(sizes, wanted.sizes); };
      std::multimap<double, const std::vector<Trial>*> ranked;
      for (const auto& [sizes, winners] : by_shape) {
        if (away(sizes) <= limit) ranked.emplace(away(sizes), &winners);
      }
      while (ranked.size() > count) ranked.erase(std::prev(ranked.end()));
      std::vector<Trial> expected;
      for (const auto& [ignored, winners] : ranked) expected.insert(expected.end(), winners->begin(), winners->end());
      std::ranges::sort(expected, {},
                        [&](const Trial& each) { return std::pair(away(each.problem.sizes), each.seconds); });
      ASSERT_EQ(database.nearest_winners(card.device, wanted, limit, count), expected) << to_string(wanted);
    }
  }
}

}  // namespace
}  // namespace clhone::db
