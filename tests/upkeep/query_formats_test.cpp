// query --format, for programs that do not link clhone.
#include <fmt/format.h>

#include "tests/upkeep/fixture.hpp"

namespace clhone::test {
namespace {

using QueryFormat = UpkeepTest;

TEST_F(QueryFormat, DefinesAreTheBuildOptionsAlone) {
  const Json answer = json({"query", kSquare});
  EXPECT_EQ(Json::parse(output({"query", kSquare, "--format", "JSON"})), answer);
  const Outcome outcome = run_clhone({"query", kSquare, "--format", "defines", "--explain"});
  EXPECT_EQ(outcome.out, answer.at("build_options").get<std::string>() + '\n');
  EXPECT_THAT(outcome.err, HasSubstr("these are the defaults"));
  EXPECT_THAT(refusal({"query", kSquare, "--format", "header", "--json"}), HasSubstr("exclude each other"));
}

TEST_F(QueryFormat, AHeaderGivesACProgramTheSameAnswer) {
  const Json answer = json({"query", kSquare});
  write("tuned.h", output({"query", kSquare, "--format", "header"}));
  write("main.c", R"(#include <stdio.h>
    #include "tuned.h"
    #include "tuned.h"
    int main(void) {
      const size_t global[GEMM_DIMENSIONS] = GEMM_GLOBAL_SIZE, local[GEMM_DIMENSIONS] = GEMM_LOCAL_SIZE;
      printf("%s|%s|%d|%zu|%zu", GEMM_BUILD_OPTIONS, GEMM_KERNEL, GEMM_STEPS, global[0], local[0]);
    })");
  const Outcome built = run("cc", {"-std=c99", "-Wall", "-Werror", "main.c", "-o", "main"});
  ASSERT_EQ(built.status, 0) << built;
  const Json& step = answer.at("steps").at(0);
  EXPECT_EQ(
      run(path("main"), {}).out,
      fmt::format("{}|{}|{}|{}|{}", answer.at("build_options").get<std::string>(), step.at("kernel").get<std::string>(),
                  answer.at("steps").size(), step.at("global_size").at(0).dump(), step.at("local_size").at(0).dump()));
}

TEST_F(QueryFormat, AHeaderIsCWhateverTheFileIsCalled) {
  write("2d \"blur\".toml", "source = false\nparameters.TILE = [8]");
  EXPECT_THAT(output({"query", "2d \"blur\".toml", "--format", "header"}),
              AllOf(HasSubstr("#define KERNEL_2D__BLUR__PARAMETER_TILE 8\n"), HasSubstr(R"("2d \042blur\042.toml")")));
}

}  // namespace
}  // namespace clhone::test
