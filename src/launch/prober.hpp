#pragma once

#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "src/launch/pace.hpp"
#include "src/launch/slicing.hpp"
#include "src/launch/step_prober.hpp"

namespace clhone {

/// Finds how to slice a problem under a launch limit, by timing ever larger parts of it on a queue and buffers of
/// its own.
class Prober {
 public:
  explicit Prober(Workbench& workbench) : workbench_(workbench), stopwatch_(workbench), steps_(workbench, stopwatch_) {}

  /// See `StepProber::share`.
  void share(std::shared_ptr<const SampleArrays> arrays) { steps_.share(std::move(arrays)); }

  /// A `max_launch` of 0 sets no limit. It may stop early, with no cut to use, once its steady estimate is `hopeless`.
  Pace probe(const Instance& instance, const BuiltConfig& built, double max_launch, double hopeless = INFINITY);

  /// The cut alone. It runs nothing where the problem is small for any device, or `known_seconds`, measured for
  /// this problem on this device, is far within the limit.
  Cut cut(const Instance& instance, const BuiltConfig& built, double max_launch, std::optional<double> known_seconds);

  /// Runs the smallest part once, for drivers that finish compiling at the first launch.
  void warm_up(const Instance& instance, const BuiltConfig& built);

 private:
  /// Adds the fallback's slice, and keeps the scratch of both under the cap.
  Cut completed(const Instance& instance, const BuiltConfig& built, double max_launch, const Sizes& slice);
  Operands operands_for(const Instance& part);
  double time_of(const Instance& part, const BuiltConfig& built, int runs, double enough);

  Workbench& workbench_;
  Stopwatch stopwatch_;
  StepProber steps_;
  std::array<cl::Buffer, kMaxBuffers> buffers_;
  std::array<std::int64_t, kMaxBuffers> bytes_{};
  /// The fallback that was probed last, which all the configs of a variant share.
  std::tuple<std::shared_ptr<const Program>, Sizes, double> fallback_case_;
  Sizes fallback_slice_{};
};

}  // namespace clhone
