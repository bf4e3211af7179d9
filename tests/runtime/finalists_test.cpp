#include "tests/runtime/fixtures.hpp"

namespace clhone::test {
namespace {

using WinnerOfFinals = WithRuntime<OnDevice>;

TEST_F(WinnerOfFinals, GivesWayToAMuchFasterVariantOnlyIfThatWasTimedLater) {
  db::Trial rival = winner(kRaggedWord);
  db::Trial finalist = rival;
  Catalog catalog;
  for (const Config& config : default_configs(Instance(parse_problem(kRaggedWord, catalog)), device.info)) {
    if (config.variant->name == "reference") finalist.config = config.key();
  }
  finalist.finalist = true;
  finalist.seconds = 10 * *rival.seconds;
  finalist.measured_at = 2;
  for (const int measured_at : {1, 3}) {
    const std::filesystem::path file = path(std::to_string(measured_at) + ".db");
    rival.measured_at = measured_at;
    store(file, rival);
    store(file, finalist);
    EXPECT_EQ(start({.database = file}).lookup(kRaggedWord).variant,
              measured_at < finalist.measured_at ? "reference" : rival.config.variant);
  }
}

}  // namespace
}  // namespace clhone::test
