#include "tuner/tune/finals.hpp"

#include <gmock/gmock.h>

#include <random>

namespace clhone {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum db::Outcome;

db::ConfigKey named(const std::string& name) { return {"variant", "hash", name}; }

db::Trial trial(const std::string& name, db::Outcome outcome, std::optional<double> seconds, bool finalist = false) {
  return {.config = named(name), .outcome = outcome, .seconds = seconds, .finalist = finalist};
}

Standings standings_of(const std::vector<db::Trial>& trials) {
  Standings standings;
  for (const db::Trial& each : trials) standings.note(each);
  return standings;
}

Finals duel() { return {{named("old"), named("new")}, named("old")}; }
Finals::Round round_of(double incumbent, double challenger) {
  return {{named("old"), incumbent}, {named("new"), challenger}};
}

/// Of 200 duels with 20% jitter and a first round that takes twice as long.
int upsets_with_jitter(double challenger) {
  std::mt19937 random(1);
  const auto jittered = [&](double seconds) { return seconds * (1 + 0.2 * static_cast<double>(random()) / 0x1p32); };
  int upsets = 0;
  for (int duels = 0; duels < 200; ++duels) {
    Finals finals = duel();
    for (double drift = 2; !finals.is_settled(); drift = 1) {
      const double incumbent = jittered(drift);
      finals.add(round_of(incumbent, jittered(challenger)));
    }
    if (finals.winner() == named("new")) ++upsets;
  }
  return upsets;
}

TEST(Finals, JitterSeldomUnseatsAnEqualIncumbent) { EXPECT_LE(upsets_with_jitter(1), 20); }
TEST(Finals, JitterDoesNotHideAClearGain) { EXPECT_GE(upsets_with_jitter(0.8), 195); }

TEST(Finals, AGainTooSmallToMatterLeavesTheIncumbent) {
  Finals finals = duel();
  while (!finals.is_settled()) finals.add(round_of(1, 0.998));
  EXPECT_EQ(finals.winner(), named("old"));
}

TEST(Finals, DriftAndOneStalledRoundHideNoSteadyGain) {
  Finals finals = duel();
  for (const double drift : {1, 2, 3, 4}) finals.add(round_of(drift, 0.97 * drift));
  EXPECT_FALSE(finals.is_settled());
  finals.add(round_of(1, 50));
  EXPECT_EQ(finals.winner(), named("new"));
}

TEST(Finals, EqualTimesSettleEarlyOnTheMedian) {
  Finals finals = duel();
  while (!finals.is_settled()) finals.add(round_of(2, 2));
  EXPECT_EQ(finals.rounds(), 5U);
  EXPECT_EQ(finals.winner(), named("old"));
  EXPECT_EQ(finals.seconds_of(named("old")), 2);
}

TEST(Finals, ADisqualifiedIncumbentCannotWin) {
  Finals finals = duel();
  finals.add(round_of(1, 2));
  finals.disqualify(named("old"));
  EXPECT_EQ(finals.winner(), named("new"));
  finals.disqualify(named("new"));
  EXPECT_TRUE(finals.is_settled());
}

TEST(Finals, EntrantsAreTheStoredWinnerCloseContendersAndTheDefaults) {
  const Standings standings =
      standings_of({trial("defaults", ok, 9), trial("stored", ok, 5, true), trial("far", ok, 2),
                    trial("close", ok, 1.1), trial("best", ok, 1), trial("wrong", crashed, {})});
  EXPECT_THAT(finals_among(standings, named("defaults")).entrants(),
              ElementsAre(named("stored"), named("best"), named("close"), named("defaults")));
  EXPECT_THAT(finals_among(standings, named("wrong")).entrants(), testing::SizeIs(3));
}

TEST(Standings, RankByTheLatestTime) {
  const Standings standings = standings_of({trial("a", ok, 1), trial("b", ok, 2), trial("a", ok, 3)});
  EXPECT_THAT(standings.ranking(), ElementsAre(named("b"), named("a")));
  EXPECT_EQ(standings.best_seconds(), 2);
  EXPECT_EQ(standings.winner(), named("b"));
}

TEST(Standings, AFinalistWinsOverAFasterFirstTrial) {
  EXPECT_EQ(standings_of({trial("a", ok, 2, true), trial("b", ok, 1)}).winner(), named("a"));
}

TEST(Standings, AConfigThatEverFailedIsOut) {
  const Standings standings = standings_of({trial("a", ok, 1, true), trial("a", wrong_result, {}), trial("a", ok, 1)});
  EXPECT_THAT(standings.finalists(), IsEmpty());
  EXPECT_EQ(standings.best_seconds(), std::nullopt);
  EXPECT_EQ(standings.winner(), std::nullopt);
}

TEST(Standings, ADroppedConfigCountsOnlyOnceItsRivalsAreGone) {
  Standings standings = standings_of(
      {trial("fast", ok, 1), trial("fair", ok, 6), trial("hopeless", too_slow, 9), trial("hopeful", too_slow, 4)});
  EXPECT_THAT(standings.ranking(), ElementsAre(named("fast"), named("fair")));
  EXPECT_THAT(standings.wrongly_dropped(), IsEmpty());
  standings.note(trial("fast", wrong_result, {}));
  EXPECT_THAT(standings.wrongly_dropped(), ElementsAre(named("hopeful")));
  standings.note(trial("fair", wrong_result, {}));
  EXPECT_THAT(standings.wrongly_dropped(), ElementsAre(named("hopeful"), named("hopeless")));
}

}  // namespace
}  // namespace clhone
