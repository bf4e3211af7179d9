#include "tests/runtime/fixtures.hpp"

namespace clhone::test {
namespace {

using StaleRow = WithRuntime<OnDevice>;
using StaleRowUnderLayer = WithRuntime<UnderLayer>;

db::Trial of_old_driver(db::Trial trial) {
  trial.setting.driver = "0.1";
  return trial;
}

TEST_F(StaleRow, IsOnlyOneWhoseOwnVariantHasChanged) {
  store(user_database(), tagged("64x64", 2));
  write_staged_row_sums(*this);
  edit(*this, "sums/plain.toml", "8, 9]", "8, 9, 10]");
  EXPECT_FALSE(start().lookup(row_sums("64x64")).stale);

  edit(*this, "sums/common.cl", "i++", "++i");
  const Choice choice = start().lookup(row_sums("64x64"));
  EXPECT_TRUE(choice.stale);
  EXPECT_EQ(choice.match, Match::exact);
  EXPECT_EQ(tag_of(choice), 2);
  EXPECT_THAT(choice.explanation, testing::Contains(Mentions("other kernel source", "passed its self-check")));
}

TEST_F(StaleRow, ThatIsNowWrongGivesWayToTheNextShape) {
  store(user_database(), tagged("64x64", 2));
  edit(*this, "sums/common.cl", "return sum", "return sum + (TAG == 2)");
  store(user_database(), tagged("128x64", 3));
  const Choice choice = start().lookup(row_sums("64x64"));
  EXPECT_EQ(tag_of(choice), 3);
  EXPECT_THAT(choice.explanation, testing::Contains(Mentions("passed over plain TAG=2", "self-check failed")));
}

TEST_F(StaleRow, OfAnotherDriverYieldsToWhatThisDriverMeasuredEvenIfThatIsSlower) {
  db::Trial fresh = tagged("64x64", 3);
  fresh.seconds = 2e-4;
  store(user_database(), fresh);
  store(user_database(), of_old_driver(tagged("64x64", 2)));
  write_staged_row_sums(*this);
  store(user_database(), of_old_driver(winner(row_sums("64x64"))));
  const Choice choice = start().lookup(row_sums("64x64"));
  ASSERT_EQ(choice.variant, "plain");
  EXPECT_EQ(tag_of(choice), 3);
  EXPECT_FALSE(choice.stale);
}

TEST_F(StaleRowUnderLayer, IsCheckedOncePerDriver) {
  store(user_database(), of_old_driver(tagged("64x64", 2)));
  const auto launches_of_lookup = [&] {
    const std::size_t before = logged("launch");
    EXPECT_EQ(tag_of(start().lookup(row_sums("64x64"))), 2);
    return logged("launch") - before;
  };
  EXPECT_GT(launches_of_lookup(), 0);
  EXPECT_EQ(launches_of_lookup(), 0);
  set_environment("LAYER_DRIVER_VERSION", "99");
  EXPECT_GT(launches_of_lookup(), 0);
}

TEST_F(StaleRowUnderLayer, ThatANewDriverMiscompilesNeverRunsEvenWhereItIsAlsoTheDefault) {
  const Choice stored = start().lookup(kRaggedWord);
  store(user_database(), winner(kRaggedWord));
  set_environment("LAYER_DRIVER_VERSION", "99");
  set_environment("LAYER_CORRUPT_BUILD", stored.build_options);
  EXPECT_TRUE(multiplies());
  const Choice next = start().lookup(kRaggedWord);
  EXPECT_NE(next.build_options, stored.build_options);
  EXPECT_THAT(next.explanation, testing::Contains(Mentions("passed over", "self-check failed")));
}

TEST_F(StaleRowUnderLayer, GetsAnotherChanceAfterTheCompilerWasShortOfMemory) {
  store(user_database(), of_old_driver(tagged("64x64", 2)));
  set_environment("LAYER_BUILD_LIMIT", "0");
  EXPECT_EQ(start().lookup(row_sums("64x64")).match, Match::defaults);
  set_environment("LAYER_BUILD_LIMIT", std::nullopt);
  EXPECT_EQ(tag_of(start().lookup(row_sums("64x64"))), 2);
}

}  // namespace
}  // namespace clhone::test
