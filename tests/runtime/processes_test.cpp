// What shows only across whole processes, with the application of application/plugin.cpp.

#include <unistd.h>

#include <csignal>
#include <list>
#include <sstream>

#include "src/support/os.hpp"
#include "tests/runtime/fixtures.hpp"
#include "tests/support/layer_log.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace clhone::test {
namespace {

constexpr const char* kApplicationsProblem = "gemm:32x64x16";

template <typename Base>
class WithApplication : public WithRuntime<Base> {
 protected:
  struct Plot {
    int contexts = 1;
    int calls = 1;
    bool tidy = true;
    Environment environment{};
  };

  Process& launch(const Plot& plot) {
    const Arguments arguments{build_folder() / "tests/lib/libruntime_test_plugin.so",
                              this->device.handle.template getInfo<CL_DEVICE_NAME>(), std::to_string(plot.contexts),
                              std::to_string(plot.calls), plot.tidy ? "tidy" : "untidy"};
    return processes_.emplace_back(build_folder() / "tests/bin/runtime_test_host", arguments, plot.environment);
  }

  static testing::AssertionResult succeeds(const Process& process) {
    const Outcome outcome = process.wait();
    return testing::AssertionResult(outcome.status == 0) << testing::PrintToString(outcome);
  }

  /// The counts of a record, summed for each problem.
  [[nodiscard]] std::map<std::string, int> recorded() const {
    std::map<std::string, int> counts;
    std::istringstream lines(content_of(this->path("record")));
    int count = 0;
    for (std::string problem; lines >> count >> problem;) counts[problem] += count;
    EXPECT_TRUE(lines.eof());
    return counts;
  }

 private:
  std::list<Process> processes_;
};

using Application = WithApplication<OnDevice>;
using ApplicationUnderLayer = WithApplication<UnderLayer>;

TEST_F(Application, MayUnloadTheLibraryOrReturnWithoutCleaningUp) {
  EXPECT_TRUE(succeeds(launch({.tidy = true})));
  EXPECT_TRUE(succeeds(launch({.tidy = false})));
}

TEST_F(Application, RecordsAMissSoThatTuningItGivesAnExactHit) {
  set_environment("CLHONE_RECORD", "record");
  EXPECT_TRUE(succeeds(launch({.calls = 11})));
  ASSERT_THAT(recorded(), testing::ElementsAre(testing::Pair(kApplicationsProblem, 11)));

  store(user_database(), winner(recorded().begin()->first));
  std::filesystem::remove(path("record"));
  EXPECT_TRUE(succeeds(launch({})));
  EXPECT_FALSE(std::filesystem::exists(path("record")));
}

TEST_F(Application, RecordsNearMatchesButNotCallsWithNothingToMultiply) {
  set_environment("CLHONE_RECORD", "record");
  store(user_database(), winner("gemm:36x67x19"));
  EXPECT_TRUE(multiplies());
  EXPECT_TRUE(multiplies({.m = 35, .n = 67, .k = 19, .alpha = 0}));
  EXPECT_TRUE(multiplies({.m = 0, .n = 67, .k = 19}));
  EXPECT_THAT(recorded(), testing::ElementsAre(testing::Pair(kRaggedWord, 1)));
}

TEST_F(Application, InManyProcessesSharesOneRecordAndOneCache) {
  // PoCL's own cache is filled first, or each process would compile the same kernel.
  EXPECT_TRUE(succeeds(launch({.environment = {{"XDG_CACHE_HOME", path("another")}}})));
  set_environment("CLHONE_RECORD", "record");
  std::array<Process*, 8> all{};
  for (Process*& process : all) process = &launch({.calls = 300});
  for (const Process* process : all) {
    EXPECT_TRUE(succeeds(*process));
    EXPECT_THAT(process->err(), testing::Not(testing::HasSubstr("clhone")));
  }
  EXPECT_THAT(recorded(), testing::ElementsAre(testing::Pair(kApplicationsProblem, 8 * 300)));
}

TEST(ProcessId, IsNotMistakenForThatOfAnEarlierProcessWithTheSamePid) {
  EXPECT_TRUE(os::process_is_alive(os::process_id()));
  EXPECT_FALSE(os::process_is_alive(getpid()));
}

TEST_F(ApplicationUnderLayer, KeepsNothingOfAHundredContexts) {
  EXPECT_TRUE(succeeds(launch({.contexts = 100})));
  const LayerCall live = read_layer_log(layer_log(), "live").at(0);
  for (const char* kind : {"contexts", "queues", "buffers", "programs", "kernels", "events"}) {
    EXPECT_EQ(live.number(kind), 0) << kind;
  }
  EXPECT_EQ(logged("build"), 1);
}

TEST_F(ApplicationUnderLayer, ThatNeverCleansUpHasNothingReleasedAtExit) {
  EXPECT_TRUE(succeeds(launch({.tidy = false})));
  const LayerCall live = read_layer_log(layer_log(), "live").at(0);
  EXPECT_GT(live.number("kernels"), 0);
  EXPECT_GT(live.number("contexts"), 1);
}

TEST_F(ApplicationUnderLayer, SkipsAStaleRowWhoseBuildKilledItsLastTwoRuns) {
  store(user_database(), winner(kApplicationsProblem));
  const Plot plot{.environment = {{"LAYER_ABORT_BUILD", start().lookup(kApplicationsProblem).build_options}}};
  set_environment("LAYER_DRIVER_VERSION", "99");
  EXPECT_EQ(launch(plot).wait().status, 128 + SIGABRT);
  EXPECT_EQ(launch(plot).wait().status, 128 + SIGABRT);
  EXPECT_TRUE(succeeds(launch(plot)));
  EXPECT_THAT(start().lookup(kApplicationsProblem).explanation,
              testing::Contains(testing::HasSubstr("processes died")));
}

TEST_F(ApplicationUnderLayer, KeepsAStaleRowWhoseSelfCheckWasCutShortOnce) {
  store(user_database(), winner(kApplicationsProblem));
  const Plot plot{.environment = {{"LAYER_ABORT_BUILD", start().lookup(kApplicationsProblem).build_options}}};
  set_environment("LAYER_DRIVER_VERSION", "99");
  EXPECT_EQ(launch(plot).wait().status, 128 + SIGABRT);
  EXPECT_EQ(start().lookup(kApplicationsProblem).match, Match::exact);
}

}  // namespace
}  // namespace clhone::test
