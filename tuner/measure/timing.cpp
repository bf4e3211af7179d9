#include "tuner/measure/timing.hpp"

#include <algorithm>

#include "src/support/numbers.hpp"

namespace clhone {

Calls calls_on(Testbed& testbed, const Testbed::Run& run) {
  return [&testbed, &run](int count) {
    for (int call = 0; call < count; ++call) run(testbed.next_operands());
    testbed.queue().finish();
  };
}

double time_per_call(const Calls& calls, double expected, double duration) {
  constexpr double most_calls = 2000;
  constexpr double shortest = 1e-9;
  const auto count = static_cast<int>(std::clamp(duration / std::max(expected, shortest), 1.0, most_calls));
  const double start = now();
  calls(count);
  return (now() - start) / count;
}

double time_per_call(Testbed& testbed, const Testbed::Run& run, double expected, double duration) {
  return time_per_call(calls_on(testbed, run), expected, duration);
}

double median_time(const Calls& calls, const Effort& effort) {
  std::vector<double> samples{time_per_call(calls, 1, 0)};
  double expected = samples.front();
  if (expected < effort.warm_up) {
    expected = time_per_call(calls, expected, effort.warm_up);
    samples.clear();
  }
  const double stop = now() + effort.total;
  while (samples.size() < 3 || (samples.size() < effort.most_samples && now() < stop)) {
    samples.push_back(time_per_call(calls, expected, effort.sample));
  }
  return median(samples);
}

}  // namespace clhone
