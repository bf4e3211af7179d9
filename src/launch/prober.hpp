#pragma once

#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "src/launch/plan.hpp"
#include "src/launch/slicing.hpp"

namespace clhone {

/// How a config is to run a problem.
struct Pace {
  Cut cut;
  double seconds;  ///< For the whole problem; an estimate on the high side.
  bool steady;     ///< The estimate comes from a part that was long enough to be close.
};

/// Finds how to slice a problem under a launch limit, by timing ever larger parts of it on a queue and buffers of
/// its own.
class Prober {
 public:
  explicit Prober(Workbench& workbench)
      : workbench_(workbench), scratch_(workbench.context(), workbench.scratch().cap_bytes()) {}

  /// A `max_launch` of 0 sets no limit.
  Pace probe(const Instance& instance, const BuiltConfig& built, double max_launch);

  /// The cut alone. It runs nothing where the problem is small for any device, or `known_seconds`, measured for
  /// this problem on this device, is far within the limit.
  Cut cut(const Instance& instance, const BuiltConfig& built, double max_launch, std::optional<double> known_seconds);

  /// Runs the smallest part once, for drivers that finish compiling at the first launch.
  void warm_up(const Instance& instance, const BuiltConfig& built);

 private:
  /// Adds the fallback's slice, and keeps the scratch of both under the cap.
  Cut completed(const Instance& instance, const BuiltConfig& built, double max_launch, const Sizes& slice);
  Operands operands_for(const Instance& part);
  /// The shortest of up to `runs` times; a run under `enough` is the last.
  double time_of(const Instance& part, const BuiltConfig& built, int runs, double enough);

  Workbench& workbench_;
  ScratchPool scratch_;
  cl::CommandQueue queue_;
  std::array<cl::Buffer, kMaxBuffers> buffers_;
  std::array<std::int64_t, kMaxBuffers> bytes_{};
  /// The fallback that was probed last, which all the configs of a variant share.
  std::tuple<std::shared_ptr<const Program>, Sizes, double> fallback_case_;
  Sizes fallback_slice_{};
};

/// How long a finished command of a profiling queue ran; nothing where the device's clock makes no sense.
std::optional<double> profiled_seconds(const cl::Event& event);

}  // namespace clhone
