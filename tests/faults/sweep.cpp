#include "tests/faults/sweep.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "clhone/error.hpp"
#include "src/support/numbers.hpp"
#include "tests/layer/settings.hpp"

namespace clhone::test {
namespace {

/// It lasts as long as the process, since the layer maps it once.
const std::string& tally_file() {
  static const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), memfd_create("tally", MFD_CLOEXEC));
  return path;
}

}  // namespace

layer::Tally& Sweep::tally() {
  static layer::Tally& counts = layer::Tally::in(tally_file());
  return counts;
}

void Sweep::SetUp() {
  set_environment("LAYER_TALLY", tally_file());
  tally().once_per_stack = false;
  set_environment("CLHONE_LOG", "error");
  UnderLayer::SetUp();
}

bool Sweep::under_fault(const std::function<void()>& action) {
  tally().calls = 0;
  tally().failing_call = failing_call_;
  bool succeeded = true;
  try {
    action();
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::ContainsRegex(kNamesTheFault));
    succeeded = false;
  }
  tally().failing_call = 0;
  calls_made_ = tally().calls;
  return succeeded;
}

void Sweep::sweep(const std::function<void()>& scenario, long samples) {
  // The first run fills the caches, and the second counts the calls.
  failing_call_ = 0;
  scenario();
  scenario();
  const long calls = calls_made_;
  ASSERT_GT(calls, 0);
  const std::optional<long> first = layer::number_setting<long>("CLHONE_TEST_EVERY_CALL_FROM");
  const long step = first ? 1 : ceil_div(calls, samples);
  long faults = 0;
  for (failing_call_ = first.value_or(ceil_div(step, 2)); failing_call_ <= calls && !HasFailure();
       failing_call_ += step) {
    SCOPED_TRACE(fmt::format("with call {} of {} failing", failing_call_, calls));
    scenario();
    if (calls_made_ >= failing_call_) ++faults;
  }
  fmt::print("failed {} of {} calls\n", faults, calls);
  EXPECT_GT(faults, 0);
}

void Sweep::sweep_for_leaks(const std::function<void()>& scenario, long samples) {
  const auto balanced = [&] {
    const long before = tally().references;
    scenario();
    EXPECT_EQ(tally().references - before, 0) << "references to OpenCL objects were gained or lost";
  };
  sweep(balanced, samples);
}

}  // namespace clhone::test
