#include "tuner/measure/bench.hpp"

#include <algorithm>

#include "src/launch/prober.hpp"
#include "src/launch/rejection.hpp"
#include "src/support/numbers.hpp"
#include "tuner/measure/timing.hpp"

namespace clhone {
namespace {

constexpr double kBenchWarmUpSeconds = 0.2;
constexpr double kBenchBatchSeconds = 0.05;
constexpr double kBenchSeconds = 3;
constexpr std::size_t kMostBenchSamples = 9;

/// Runs one call on a profiling queue. Where the device's clock is no good, the call's time bounds each launch's.
void profile_launches(Engine& engine, const Problem& problem, const Operands& operands, BenchResult& result) {
  const cl::CommandQueue queue = engine.workbench().make_queue(CL_QUEUE_PROFILING_ENABLE);
  std::vector<cl::Event> launches;
  engine.run(problem, operands, {.queue = queue(), .launches = &launches});
  queue.finish();
  result.launches = launches.size();
  for (const cl::Event& launch : launches) {
    result.longest_launch_seconds =
        std::max(result.longest_launch_seconds, profiled_seconds(launch).value_or(result.seconds));
  }
}

}  // namespace

BenchResult bench(Engine& engine, const Problem& problem) {
  Testbed testbed(engine.workbench(), engine.workbench().make_queue(), Instance(problem));
  const Testbed::Run run = [&](const Operands& operands) {
    engine.run(problem, operands, {.queue = testbed.queue()()});
  };
  BenchResult result;
  try {
    testbed.check_scaled(run);
    testbed.check_plain(run);
    testbed.check_inputs();
  } catch (const Rejection& rejection) {
    result.fault = rejection.what();
  }
  result.digest = testbed.output_digest();

  std::vector<double> samples{time_per_call(testbed, run, 1, 0)};
  double expected = samples.front();
  if (expected < kBenchWarmUpSeconds) {
    expected = time_per_call(testbed, run, expected, kBenchWarmUpSeconds);
    samples.clear();
  }
  const double stop = now() + kBenchSeconds;
  while (samples.size() < 3 || (samples.size() < kMostBenchSamples && now() < stop)) {
    samples.push_back(time_per_call(testbed, run, expected, kBenchBatchSeconds));
  }
  result.seconds = median(samples);
  profile_launches(engine, problem, testbed.operands(), result);
  return result;
}

}  // namespace clhone
