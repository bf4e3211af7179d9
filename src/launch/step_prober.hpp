#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "src/launch/pace.hpp"
#include "src/launch/sample_arrays.hpp"

namespace clhone {

/// The prober's work for a single kernel, whose steps are cut by groups. A step that may be split is timed on ever more
/// of its first rows. Any other is timed on ever larger problems, if the spec has a small one.
class StepProber {
 public:
  StepProber(Workbench& workbench, Stopwatch& stopwatch) : workbench_(workbench), stopwatch_(stopwatch) {}

  /// From now on it probes the problem of these arrays, and overwrites them rather than make its own.
  void share(std::shared_ptr<const SampleArrays> arrays);

  Pace probe(const Instance& instance, const BuiltConfig& built, double max_launch, double hopeless);
  Cut cut(const Instance& instance, const BuiltConfig& built, double max_launch, std::optional<double> known_seconds);
  void warm_up(const Instance& instance, const BuiltConfig& built);

 private:
  struct Estimate {
    double seconds = 0;
    bool steady = false;
  };

  /// With the test data in place.
  const SampleArrays& restored_arrays(const Instance& instance);
  double time_step(const SampleArrays& arrays, const BuiltConfig& built, std::size_t step, std::int64_t rows, int runs);
  Estimate estimate_by_rows(const SampleArrays& arrays, const BuiltConfig& built, std::size_t step, std::int64_t rows,
                            double target, double hopeless);
  /// For each step.
  std::vector<Estimate> estimate_by_problems(const Instance& instance, const Config& config, double target);

  Workbench& workbench_;
  Stopwatch& stopwatch_;
  std::map<Sizes, std::shared_ptr<const SampleArrays>> arrays_;
};

/// Where a spec claims that a step may be split though its source could tell a piece from the whole: `cut`, with every
/// step that may be in at least three launches.
std::optional<Cut> cut_for_testing(const Scope& scope, Cut cut);

}  // namespace clhone
