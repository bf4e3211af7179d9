#pragma once

#include "src/check/testbed.hpp"

namespace clhone {

/// The wall time of one call among back-to-back calls that together take about `duration`, completion included.
/// `expected` is roughly that time.
double time_per_call(const Testbed& testbed, const Testbed::Run& run, double expected, double duration);

}  // namespace clhone
