#include <gmock/gmock.h>

#include "src/support/embedded.hpp"
#include "tests/support/process.hpp"
#include "tests/support/sandbox.hpp"

namespace clhone::test {
namespace {

using ShippedResults = Sandbox;

TEST_F(ShippedResults, AreSoundAndAllowedByTheSpecs) {
  int files = 0;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.starts_with("db/tuned/")) continue;
    ++files;
    const Outcome outcome = run_clhone({"db", "check", "--db", write("shipped.txt", file.content)});
    EXPECT_EQ(outcome.status, 0) << file.path << '\n' << outcome;
  }
  EXPECT_GE(files, 2);
}

}  // namespace
}  // namespace clhone::test
