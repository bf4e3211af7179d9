#pragma once

#include <cmath>
#include <optional>

#include "src/launch/plan.hpp"

namespace clhone {

/// How a config is to run a problem.
struct Pace {
  Cut cut;
  double seconds = 0;   ///< For the whole problem; an estimate on the high side, or 0 where there is none.
  bool steady = false;  ///< The estimate comes from a part that was long enough to be close.
  /// Why it must not run: a launch that cannot be cut down is predicted to trip the device's watchdog.
  std::optional<std::string> refusal{};
};

/// How long a launch aims to be: half the limit, as other work and cold caches make launches slower than the probe.
inline double launch_target(double max_launch) { return max_launch > 0 ? max_launch / 2 : INFINITY; }

/// How long a finished command of a profiling queue ran; nothing where the device's clock makes no sense.
std::optional<double> profiled_seconds(const cl::Event& event);

/// Times plans on a queue and scratch of its own.
class Stopwatch {
 public:
  explicit Stopwatch(Workbench& workbench)
      : workbench_(workbench), scratch_(workbench.context(), workbench.scratch().cap_bytes()) {}

  const cl::CommandQueue& queue();
  /// A kernel that writes a little beyond its scratch then harms nothing.
  void guard_scratch() { scratch_.use_guards(workbench_.info().max_allocation); }
  /// The shortest of up to `runs` times; a run under `enough` is the last.
  double time_of(const Plan& plan, const Operands& operands, int runs, double enough);

 private:
  Workbench& workbench_;
  ScratchPool scratch_;
  cl::CommandQueue queue_;
};

}  // namespace clhone
