#include "tests/runtime/fixtures.hpp"

namespace clhone::test {
namespace {

class BinaryCache : public WithRuntime<UnderLayer> {
 protected:
  /// How many programs a new runtime compiles from source for the row sums.
  std::size_t builds_of_new_runtime() {
    const std::size_t before = logged("build");
    start().prepare(row_sums("8x8"));
    return logged("build") - before;
  }
};

TEST_F(BinaryCache, SparesALaterRuntimeTheBuild) {
  EXPECT_TRUE(multiplies());
  EXPECT_TRUE(multiplies());
  EXPECT_EQ(logged("build"), 1);
  EXPECT_EQ(logged("load"), 1);
}

TEST_F(BinaryCache, QuietlyReplacesATruncatedEntry) {
  EXPECT_TRUE(multiplies());
  for (const auto& entry : std::filesystem::directory_iterator(cache_folder() / "entries")) {
    std::filesystem::resize_file(entry, entry.file_size() / 2);
  }
  EXPECT_THAT(warnings_of([&] { EXPECT_TRUE(multiplies()); }), testing::IsEmpty());
  EXPECT_EQ(logged("load"), 0);
  EXPECT_TRUE(multiplies());
  EXPECT_EQ(logged("build"), 2);
}

TEST_F(BinaryCache, HasNothingForAnotherHeaderOptionOrDriver) {
  EXPECT_EQ(builds_of_new_runtime(), 1);
  EXPECT_EQ(builds_of_new_runtime(), 0);
  edit(*this, "sums/common.cl", "i++", "++i");
  EXPECT_EQ(builds_of_new_runtime(), 1);
  edit(*this, "sums/plain.toml", "[parameters]", "options = [\"'-cl-mad-enable'\"]\n[parameters]");
  EXPECT_EQ(builds_of_new_runtime(), 1);
  set_environment("LAYER_DRIVER_VERSION", "99");
  EXPECT_EQ(builds_of_new_runtime(), 1);
}

TEST_F(BinaryCache, HoldsAHandfulOfProgramsForAThousandShapes) {
  Runtime runtime = start({.max_launch = std::chrono::seconds(0)});
  for (std::int64_t i = 0; i < 1000; ++i) runtime.prepare({.m = 32 + i % 32, .n = 67, .k = 32 + i / 32});
  EXPECT_LE(logged("build"), 4);
}

}  // namespace
}  // namespace clhone::test
