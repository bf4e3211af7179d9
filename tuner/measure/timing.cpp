#include "tuner/measure/timing.hpp"

#include <algorithm>

#include "src/support/numbers.hpp"

namespace clhone {

double time_per_call(const Testbed& testbed, const Testbed::Run& run, double expected, double duration) {
  constexpr double most_calls = 2000;
  const auto calls = static_cast<int>(std::clamp(duration / expected, 1.0, most_calls));
  const double start = now();
  for (int call = 0; call < calls; ++call) run(testbed.operands());
  testbed.queue().finish();
  return (now() - start) / calls;
}

}  // namespace clhone
