#include "tests/tuner/toy.hpp"

namespace clhone::test {
namespace {

/// A device with small limits, and a variant that passes each of them.
class Pruning : public ToyTest {
 public:
  Pruning() {
    use_layer();
    set_environment("LAYER_MAX_WORK_GROUP", "2048");
    set_environment("LAYER_MAX_WORK_ITEMS", "1024,1024,64");
    set_environment("LAYER_LOCAL_MEMORY", "16384");
    set_environment("LAYER_MAX_ALLOCATION", "100000000");
    set_environment("LAYER_KERNEL_MAX_WORK_GROUP", "32");
    write_modes({"fast"});
    write("toy/toy.toml", R"toml(
source      = "toy.cl"
constraints = ["X != 3"]
local_bytes = "BYTES"
[parameters]
MODE    = { values = "['fast']", default = "'fast'" }
X       = { values = [1, 3, 64, 2048], default = 2048 }
Z       = { values = [1, 128], default = 1 }
BYTES   = { values = [16384, 16388], default = 16384 }
SCRATCH = { values = [1, 25000001], default = 1 }
[scratch]
launches = { type = "'f32'", elements = "SCRATCH" }
[[steps]]
kernel = "toy"
local  = ["X", 1, "Z"]
groups = ["ceil_div(n, 256)", 1, 1]
)toml");
  }
};

TEST_F(Pruning, SpaceCountsEachReasonAndCompilesNothing) {
  const Json space = json_of(run_clhone({"space", kToy, "--json"}));
  EXPECT_EQ(space.at("total"), 32);
  EXPECT_EQ(space.at("satisfying_constraints"), 24);
  EXPECT_EQ(space.at("valid"), 2);
  EXPECT_EQ(
      space.at("pruned"),
      (Json{
          {"constraint", 8}, {"local_memory", 12}, {"work_group_size", 4}, {"work_group_axis", 4}, {"allocation", 2}}));
  EXPECT_THAT(run_clhone({"space", kToy}).out,
              AllOf(HasSubstr("2 valid"), HasSubstr("8 break X != 3"), HasSubstr("12 exceed local_memory")));
  EXPECT_THAT(read_layer_log(layer_log(), "build"), IsEmpty());
}

TEST_F(Pruning, TuneCompilesOnlyValidConfigsAndLaunchesNoneBeyondTheBuiltKernelsLimit) {
  const Json result = tune(in_order() + Arguments{kToy});

  Arguments options;
  for (const LayerCall& build : toy_builds()) options.push_back(build.details);
  EXPECT_THAT(options, ElementsAre(HasSubstr("-DX=1 -DZ=1 -DBYTES=16384 -DSCRATCH=1"),
                                   HasSubstr("-DX=64 -DZ=1 -DBYTES=16384 -DSCRATCH=1")));
  EXPECT_EQ(result["config"]["X"], 1);
  EXPECT_THAT(result["failures"]["exceeds_limits"]["example"], AllOf(HasSubstr("needs 64"), HasSubstr("32")));
  for (const LayerCall& launch : read_layer_log(layer_log(), "launch")) ASSERT_LE(launch.number("local"), 32);
}

TEST_F(Pruning, AnEmptySpaceIsAnErrorThatNamesTheConstraint) {
  write_variant("toy", "constraints = ['ID > 7']\n[parameters]\nID = { values = [1, 2], default = 1 }");
  const Outcome outcome = run_clhone({"tune", kToy});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("'ID > 7'"));
  EXPECT_FALSE(std::filesystem::exists(user_database()));
}

}  // namespace
}  // namespace clhone::test
