#include "src/launch/pace.hpp"

#include <algorithm>

#include "src/support/numbers.hpp"

namespace clhone {

std::optional<double> profiled_seconds(const cl::Event& event) {
  const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  if (end <= start) return std::nullopt;
  return static_cast<double>(end - start) * 1e-9;
}

const cl::CommandQueue& Stopwatch::queue() {
  if (queue_() == nullptr) queue_ = workbench_.make_queue(CL_QUEUE_PROFILING_ENABLE);
  return queue_;
}

double Stopwatch::time_of(const Plan& plan, const Operands& operands, int runs, double enough) {
  double shortest = INFINITY;
  for (int run = 0; run < runs && !(shortest < enough); ++run) {
    std::vector<cl::Event> launches;
    const double start = now();
    plan.enqueue(operands, {.queue = queue()(), .launches = &launches, .scratch = &scratch_});
    queue_.finish();
    const double on_host = now() - start;
    // The device's clock leaves out the wait behind the application's other work.
    double on_device = 0;
    for (const cl::Event& launch : launches) on_device += profiled_seconds(launch).value_or(INFINITY);
    shortest = std::min({shortest, on_host, launches.empty() ? on_host : on_device});
  }
  return shortest;
}

}  // namespace clhone
