#pragma once

#include <cstddef>
#include <functional>

#include "src/check/testbed.hpp"

namespace clhone {

/// Makes that many calls back to back, and waits for their completion.
using Calls = std::function<void(int)>;

/// On the testbed's next operands. It refers to both arguments.
Calls calls_on(Testbed& testbed, const Testbed::Run& run);

/// The wall time of one call among back-to-back calls that together take about `duration`, completion included.
/// `expected` is roughly that time.
double time_per_call(const Calls& calls, double expected, double duration);
double time_per_call(Testbed& testbed, const Testbed::Run& run, double expected, double duration);

/// The seconds to spend on a median.
struct Effort {
  double warm_up;
  double sample;
  double total;
  std::size_t most_samples;
};
inline constexpr Effort kThorough{0.2, 0.05, 3, 9};
inline constexpr Effort kQuick{0.02, 0.005, 0.1, 5};

/// Of at least three times per call.
double median_time(const Calls& calls, const Effort& effort);

}  // namespace clhone
