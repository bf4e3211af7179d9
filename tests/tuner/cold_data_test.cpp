// Tuning, looking up and benching on inputs that are not in the cache.
#include "src/check/rotation.hpp"
#include "src/spec/catalog.hpp"
#include "tests/tuner/toy.hpp"

namespace clhone::test {
namespace {

using ColdData = ToyTest;

TEST_F(ColdData, RotationOutgrowsAnUnderstatedCacheWithinTheMemory) {
  Catalog catalog;
  DeviceInfo device{.global_memory = 80LL << 30, .max_allocation = 20LL << 30, .global_cache = 4 << 20};
  const auto instance = [&](const char* word) { return Instance(parse_problem(word, catalog)); };
  EXPECT_GE(Rotation::copies(instance("gemv:1024x1024"), device), 100);
  EXPECT_EQ(Rotation::copies(instance("gemv:32768x32768"), device), 1);
  EXPECT_LE(Rotation::bytes(instance("gemm:1x1x1"), device), 1 << 30);
  device.global_cache = 1 << 30;
  EXPECT_GE(Rotation::bytes(instance("gemv:1024x1024"), device), 2.0 * (1 << 30));
  device.global_memory = 1 << 30;
  EXPECT_LE(Rotation::bytes(instance("gemv:1024x1024"), device), 1 << 27);
}

TEST_F(ColdData, EachKindIsStoredApartAndPreferredOnlyWithinAStep) {
  write_modes({"fast", "wrong_sign"});
  EXPECT_EQ(tune(Arguments{kToy, "--cold"} + in_order()).at("data"), "cold");
  EXPECT_THAT(outcomes(), Contains(Pair("fast", "ok")));
  for (const db::Trial& trial : stored_trials()) EXPECT_EQ(trial.problem.traits, "data=cold");
  EXPECT_EQ(query().at("data"), "cold");

  const Json warm = tune(Arguments{kToy} + in_order());
  EXPECT_EQ(warm.at("earlier_trials"), 0);
  EXPECT_EQ(query().at("data"), "warm");
  EXPECT_EQ(query().at("seconds"), warm.at("seconds"));
  EXPECT_EQ(json_of(run_clhone({"query", kToy, "--json"}, {{"CLHONE_COLD", "1"}})).at("data"), "cold");
  EXPECT_THAT(run_clhone({"query", kToy, "--cold", "--explain"}).out, HasSubstr("on cold data tuned"));

  tune(Arguments{"toy/op.toml:512"} + in_order());
  const auto cold_query = [](const char* word) { return json_of(run_clhone({"query", word, "--cold", "--json"})); };
  EXPECT_EQ(cold_query("toy/op.toml:512").at("data"), "warm");
  EXPECT_EQ(cold_query("toy/op.toml:513").at("data"), "cold");
}

TEST_F(ColdData, BenchChecksItsResults) {
  write_modes({"fast"});
  const Json result = json_of(run_clhone({"bench", kToy, "--cold", "--json"})).at(0);
  EXPECT_EQ(result.at("data"), "cold");
  EXPECT_EQ(result.at("correct"), true);
  write_modes({"wrong_sign"});
  EXPECT_EQ(json_of(run_clhone({"bench", kToy, "--cold", "--json"}), 1).at(0).at("correct"), false);
}

}  // namespace
}  // namespace clhone::test
