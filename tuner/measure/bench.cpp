#include "tuner/measure/bench.hpp"

#include <algorithm>

#include "src/check/reference_run.hpp"
#include "src/launch/rejection.hpp"
#include "tuner/measure/timing.hpp"

namespace clhone {
namespace {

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

BenchResult bench(Engine& engine, const Problem& problem, const BenchOptions& options) {
  Testbed testbed(engine.workbench(), engine.workbench().make_queue(), Instance(problem));
  const bool is_cold = options.data == Data::cold;
  if (is_cold) testbed.make_cold();
  const Testbed::Run run = [&](const Operands& operands) { engine.run(problem, operands, testbed.submission()); };
  BenchResult result;
  if (!problem.operation->is_product) {
    Prober prober(engine.workbench());
    prober.share(testbed.arrays());
    result.reference = describe_reference(testbed.instance(), engine.workbench().info(),
                                          consult_any_reference(testbed, prober, engine.max_launch()));
  }
  try {
    testbed.check_scaled(run);
    testbed.check_plain(run);
    testbed.check_inputs();
  } catch (const Rejection& rejection) {
    result.fault = rejection.what();
  }
  result.digest = testbed.output_digest();

  result.seconds = median_time(calls_on(testbed, run), options.effort);
  profile_launches(engine, problem, testbed.operands(), result);
  if (options.host != nullptr) {
    const std::int64_t copies = is_cold ? Rotation::copies(testbed.instance(), engine.workbench().info()) : 1;
    result.host = bench_host(*options.host, testbed, run, copies, options.effort);
  }
  return result;
}

}  // namespace clhone
