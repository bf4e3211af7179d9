// When a tune stops, and what the next one runs.
#include <fmt/format.h>

#include <set>

#include "db/database.hpp"
#include "tests/tuner/toy.hpp"

namespace clhone::test {
namespace {

class Resuming : public ToyTest {
 public:
  Resuming() { use_layer(); }
};
using Stopping = Resuming;

std::string only_mode(const std::string& mode) {
  return fmt::format("[parameters]\nMODE = {{ values = \"['{0}']\", default = \"'{0}'\" }}\n", mode);
}

TEST_F(Resuming, GoesOnWhereItStoppedAndTriesEachConfigOnce) {
  write_modes({"fast"}, 4);
  for (const auto& [earlier, fresh] : {std::pair(0, 3), {3, 1}, {4, 0}}) {
    const Json result = tune({kToy, "--trials", "3"});
    EXPECT_EQ(result["earlier_trials"], earlier);
    EXPECT_EQ(result["trials"], fresh);
    EXPECT_EQ(result["config"], query()["config"]);
  }
}

TEST_F(Resuming, ANewParameterValueRunsOnlyItsOwnConfigs) {
  write_modes({"slow"});
  tune({kToy});
  write_modes({"slow", "fast"});
  const Json result = tune({kToy});
  EXPECT_EQ(result["earlier_trials"], 1);
  EXPECT_EQ(result["trials"], 1);
  EXPECT_EQ(query()["config"]["MODE"], "fast");
}

TEST_F(Resuming, AChangedSourceRunsOnlyItsOwnVariantAgain) {
  write_variant("edited", only_mode("fast"));
  write_variant("kept", only_mode("all_nan"));
  tune({kToy});
  write("toy/edited.cl", content_of(path("toy/edited.cl")) + "// Edited.\n");
  EXPECT_EQ(query()["stale"], true);

  std::filesystem::remove(layer_log());
  const Json result = tune({kToy});
  EXPECT_EQ(result["earlier_trials"], 1);
  EXPECT_EQ(result["trials"], 1);
  EXPECT_THAT(toy_builds("MODE=all_nan"), IsEmpty());
  EXPECT_EQ(query()["stale"], false);
}

TEST_F(Resuming, AShortTuneAfterALongOneKeepsTheWinner) {
  write_modes({"slow", "fast"});
  tune({kToy});
  write_modes({"slow", "fast"}, 2);
  for (const Arguments& bound : {Arguments{"--trials", "1"}, Arguments{"--budget", "1ms"}}) {
    EXPECT_EQ(tune(in_order() + Arguments{kToy} + bound)["config"]["MODE"], "fast");
    EXPECT_EQ(query()["config"]["MODE"], "fast");
  }
}

TEST_F(Resuming, AnEarlierWinnerThatCannotBeBuiltJustNowStands) {
  write_modes({"slow", "fast"});
  tune({kToy});
  EXPECT_EQ(tune({kToy}, {{"LAYER_FAIL_BUILD", "MODE=fast"}})["config"]["MODE"], "fast");
  EXPECT_EQ(query()["config"]["MODE"], "fast");
}

TEST_F(Resuming, NewTimesCountWhereAnEarlierTunesClockWasAhead) {
  write_modes({"slow"});
  tune({kToy});
  db::Trial boast = stored_trials().back();
  boast.seconds = 1e-9;
  boast.measured_at *= 2;
  db::Database::write(user_database()).add({&boast, 1});

  const Json retimed = tune({kToy})["seconds"];
  EXPECT_NE(retimed, 1e-9);
  EXPECT_EQ(query()["seconds"], retimed);
}

TEST_F(Stopping, OneOrTwoTrialsOfEqualConfigsGiveAWinner) {
  write_modes({"fast"}, 2);
  for (const int trials : {1, 2}) {
    std::filesystem::remove(user_database());
    const Json result = tune({kToy, "--trials", std::to_string(trials)});
    EXPECT_EQ(result["trials"], trials);
    EXPECT_GT(result["seconds"].get<double>(), 0);
    EXPECT_EQ(query()["match"], "exact");
  }
}

TEST_F(Stopping, ABudgetLargerThanTheSpaceBuildsEachConfigOnceAndEnds) {
  write_modes({"fast"}, 3);
  EXPECT_EQ(tune({kToy, "--budget", "10h", "--trials", "1000"})["trials"], 3);
  EXPECT_THAT(toy_builds(), SizeIs(3));
}

TEST_F(Stopping, TheShortestBudgetStillGivesOneWinner) {
  write_modes({"fast"}, 1000);
  const Json result = tune({kToy, "--budget", "1us"});
  EXPECT_EQ(result["trials"], 1);
  EXPECT_EQ(query()["match"], "exact");
}

TEST_F(Stopping, TheShortestBudgetStillTimesTheDefaultBesideAConfigThatAnotherShapeLends) {
  write_modes({"slow"});
  tune({"toy/op.toml:512"});
  write_modes({"fast", "slow"});
  ASSERT_EQ(query()["config"]["MODE"], "slow");
  EXPECT_EQ(tune({kToy, "--budget", "1us"})["config"]["MODE"], "fast");
}

TEST_F(Stopping, WithNoBudgetEndsOnceNothingGains) {
  write_variant("toy", only_mode("fast") + R"toml(ID = { values = "range(5000)", default = 0 }
[defines]
BROKEN = "ID > 0")toml");
  const Json result = tune({kToy, "--workers", "2"}, {{"LAYER_FAIL_BUILD", "BROKEN=1"}});
  EXPECT_THAT(result["trials"].get<int>(), AllOf(testing::Gt(20), testing::Lt(200)));
  EXPECT_EQ(result["config"]["ID"], 0);
}

TEST_F(Stopping, TwentyTrialsOfATrillionConfigsAreAllDifferent) {
  std::string parameters = only_mode("fast");
  for (int i = 0; i < 12; ++i) parameters += fmt::format("P{} = {{ values = 'range(10)', default = 0 }}\n", i);
  // Real builds for a few are enough.
  write_variant("toy", parameters + "[defines]\nBROKEN = '(P0 + P1 + P2 + P3) % 8 != 0'");
  EXPECT_EQ(tune({kToy, "--trials", "20", "--seed", "1"}, {{"LAYER_FAIL_BUILD", "BROKEN=1"}})["trials"], 20);

  std::set<db::ConfigKey> configs;
  for (const db::Trial& trial : stored_trials()) configs.insert(trial.config);
  EXPECT_THAT(configs, SizeIs(20));
  const Json space = json_of(run_clhone({"space", kToy, "--json"}));
  EXPECT_EQ(space["total"], 1'000'000'000'000);
  EXPECT_EQ(space["estimated"], true);
}

}  // namespace
}  // namespace clhone::test
