#include <csignal>

#include "tests/support/device/messages.hpp"
#include "tests/support/device/on_device.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tuner/measure/host_break_even.hpp"

namespace clhone::test {
namespace {

/// A machine of which only these rates are known.
struct ModelMachine {
  double host_rate = 1e11;
  double device_rate = 2e13;
  double element_rate = 5e9;
  double latency = 1e-4;

  std::optional<Contest> operator()(const Gemm& call) const {
    const Load load(call);
    return Contest{load.work / host_rate, latency + load.elements / element_rate + load.work / device_rate};
  }
};

BreakEven break_even_of(const TimeContest& time) {
  BreakEven result;
  for (const Load::Kind kind : {Load::product, Load::small_batch, Load::matrix_vector}) {
    result.threshold(kind, Type::f32) = find_threshold(kind, Type::f32, time);
  }
  return result;
}

TEST(BreakEvens, SendOnlyCallsThatWinAndAllThatWinByFar) {
  const ModelMachine machine;
  const BreakEven break_even = break_even_of(machine);
  constexpr std::array<std::int64_t, 7> sizes{2, 16, 70, 200, 500, 2000, 9000};
  for (std::size_t i = 0; i < 2 * 7 * 7 * 7; ++i) {
    const Gemm call{.m = sizes[i % 7], .n = sizes[i / 7 % 7], .k = sizes[i / 49 % 7], .beta = i < 343 ? 0 : 1};
    const auto [host, device] = machine(call).value_or(Contest{});
    const bool is_sent = break_even.lead(Load(call)) >= 1;
    EXPECT_TRUE(is_sent ? device < host : device > host / 4) << call.m << 'x' << call.n << 'x' << call.k;
  }
  EXPECT_EQ(break_even.lead(Load(Gemv{.m = 9000, .n = 9000})), 0);
  EXPECT_EQ(break_even.lead(Load(Gemm{.m = 16, .n = 16, .k = 16, .batch = 100000})), 0);
  EXPECT_EQ(break_even.lead(Load(Gemm{.m = 9000, .n = 9000, .k = 9000, .alpha = 0})), 0);
  EXPECT_EQ(break_even.lead(Load(Gemm{.type = Type::f64, .m = 9000, .n = 9000, .k = 9000})), 0);
}

TEST(BreakEvens, AreNotFooledByWinsOnSmallSizesAlone) {
  const auto slows_down = [](const Gemm& call) { return Contest{1e-3, call.m < 1000 ? 1e-4 : 2e-3}; };
  EXPECT_EQ(break_even_of(slows_down).lead(Load(Gemm{.m = 9000, .n = 9000, .k = 9000})), 0);
}

TEST(BreakEvens, AreUnknownWhereTimeRanOut) {
  const auto runs_out = [](const Gemm& call) { return call.m < 1000 ? ModelMachine()(call) : std::nullopt; };
  EXPECT_FALSE(find_threshold(Load::product, Type::f32, runs_out));
}

using StoredBreakEven = UnderLayer;

TEST_F(StoredBreakEven, ComesBackWholeAndTheUsersComesBeforeTheMachines) {
  BreakEven stored = break_even_of(ModelMachine());
  stored.device = "a \"quoted\"\n[name]";
  const std::filesystem::path file = stored.store();
  std::filesystem::create_directories(machine_database().parent_path());
  std::filesystem::rename(file, machine_database().parent_path() / file.filename());
  const BreakEven loaded = BreakEven::load();
  const Load large(Gemm{.m = 9000, .n = 9000, .k = 9000});
  EXPECT_EQ(loaded.device, stored.device);
  EXPECT_EQ(loaded.lead(large), stored.lead(large));
  BreakEven{.device = "the user's"}.store();
  EXPECT_EQ(BreakEven::load().device, "the user's");
}

TEST_F(StoredBreakEven, KeepsWhatWasMeasuredBeforeCtrlC) {
  const Process tune(clhone_path(), {"tune", "--break-even"});
  ASSERT_TRUE(eventually([] { return !BreakEven::load().device.empty(); }));
  tune.signal(SIGINT);
  const Outcome outcome = tune.wait();
  EXPECT_EQ(outcome.status, 130);
  EXPECT_THAT(outcome.out, Mentions("Break-even against", "f32 gemm"));
  BreakEven stored = BreakEven::load();
  EXPECT_EQ(stored.device, device.info.model().name);
  EXPECT_TRUE(stored.threshold(Load::product, Type::f32));
}

TEST_F(StoredBreakEven, IsSoughtByAGeneralTuneAndWhereMissingByOneOfALargeProductOnAGpu) {
  // Neither the tune nor the measurement gets far.
  set_environment("LAYER_FAIL_BUILD", "TYPE");
  set_environment("CLHONE_HOST_BLAS", "absent.so");
  const auto seeks = [](Arguments arguments) {
    arguments.insert(arguments.begin(), {"tune", "--trials", "1"});
    return run_clhone(arguments).err.find("no break-even") != std::string::npos;
  };
  EXPECT_TRUE(seeks({"--shard", "1/50"}));
  EXPECT_FALSE(seeks({"gemm:1024x1024x1024"}));
  set_environment("LAYER_DEVICE_TYPE", "gpu");
  EXPECT_TRUE(seeks({"gemm:1024x1024x1024"}));
  EXPECT_FALSE(seeks({"gemm:64x64x64"}));
  BreakEven stored{.device = device.info.model().name};
  stored.threshold(Load::product, Type::f32) = BreakEven::Threshold{};
  stored.store();
  EXPECT_FALSE(seeks({"gemm:1024x1024x1024"}));
}

TEST_F(StoredBreakEven, NeedsAHostBlasAndSaysWhereItStopped) {
  const Outcome without = run_clhone({"tune", "--break-even"}, {{"CLHONE_HOST_BLAS", "absent.so"}});
  EXPECT_EQ(without.status, 1);
  EXPECT_THAT(without.err, Mentions("absent.so"));
  EXPECT_THAT(run_clhone({"tune", "--break-even", "--budget", "1us"}).err, Mentions("stopped at f32 gemm"));
  EXPECT_EQ(BreakEven::load().device, "");
}

}  // namespace
}  // namespace clhone::test
