// What a new process waits for its first result, and what a warm call costs the host.
// Run it twice: the first run fills the binary cache.
#include <fmt/format.h>

#include <cstdio>

#include "src/device/device.hpp"
#include "src/spec/catalog.hpp"
#include "src/support/numbers.hpp"
#include "src/support/text.hpp"
#include "tests/bench/clhone_runner.hpp"
#include "tests/bench/exercise.hpp"

namespace clhone::bench {
namespace {

/// The median time that a call takes to return, with few enough queued that the driver never makes it wait.
double warm_host_seconds(ClhoneRunner& runner) {
  std::vector<double> samples;
  for (const double end = now() + 0.5; samples.empty() || now() < end;) {
    for (int call = 0; call < 8; ++call) {
      const double start = now();
      runner.enqueue();
      samples.push_back(now() - start);
    }
    runner.run(0);
  }
  return median(samples);
}

/// Whether the first result was right.
bool time_first_call(std::string_view word, std::string_view wanted_device) {
  Catalog catalog;
  const Exercise exercise(parse_problem(word, catalog));
  const DeviceList devices = list_devices();
  const cl::Device device = devices.usable[choose_device(devices, wanted_device)].handle;

  const double start = now();
  const cl::Context context(device);
  const double has_context = now();
  Runtime runtime(context(), device());
  const double has_runtime = now();
  ClhoneRunner runner(cl::CommandQueue(context, device), exercise.task(), runtime);
  const double has_buffers = now();
  runner.run(1);
  const double has_result = now();
  const double error = exercise.error_of(runner);

  fmt::print("{} on {}\n", word, device.getInfo<CL_DEVICE_NAME>());
  const auto print = [](const char* what, double seconds) { fmt::print("{:<32}{}\n", what, format_duration(seconds)); };
  print("creating the context", has_context - start);
  print("from then to the first result", has_result - has_context);
  print("  runtime", has_runtime - has_context);
  print("  queue, buffers and upload", has_buffers - has_runtime);
  print("  first call, until finished", has_result - has_buffers);
  print("host cost of a warm call", warm_host_seconds(runner));
  const bool correct = error <= exercise.tolerance();
  fmt::print("{:<32}{:.1e}{}\n", "error", error, correct ? "" : " WRONG");
  return correct;
}

}  // namespace
}  // namespace clhone::bench

int main(int count, char** words) try {
  if (count != 2) {
    std::fputs("usage: [CLHONE_DEVICE=...] [CLHONE_DB=...] bench_first_call PROBLEM\n", stderr);
    return 2;
  }
  const char* device = std::getenv("CLHONE_DEVICE");
  return clhone::bench::time_first_call(words[1], device != nullptr ? device : "") ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_first_call: %s\n", clhone::describe(error).c_str());
  return 1;
}
