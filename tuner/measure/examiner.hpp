#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "src/check/testbed.hpp"
#include "src/launch/prober.hpp"
#include "src/spec/catalog.hpp"
#include "tuner/measure/job.hpp"

namespace clhone {

/// Builds, checks and times configs in this process, with the plans that an application would get.
class Examiner {
 public:
  /// Told of each stage as it begins, with the seconds that it may take beyond the usual.
  using Announce = std::function<void(Stage, double)>;

  Examiner(const Device& device, double max_launch, Announce announce);

  /// All that may overlap with other workers' builds. Throws Rejection.
  void build(const Job& job);
  /// Of the job built last. Throws Rejection.
  Result measure(const Turn& turn);

  /// Whether the driver still builds a program that has nothing wrong with it.
  [[nodiscard]] bool compiler_works();

 private:
  void prepare(const Job& job);
  /// Has the testbed expect the reference's results. False where the job's own config is to give them.
  bool consult_reference(const Turn& turn);
  void check_in_pieces(const Cut& cut);
  /// Returns the time of each launch.
  std::vector<double> check_repeatedly(const Testbed::Run& run, double seconds);
  double time_trial(const Testbed::Run& run, double single, std::optional<double> best);
  /// Times a config that has passed its first check, and checks it further if it is the best so far.
  double finish_trial(const Testbed::Run& run, const Cut& cut, double single, std::optional<double> best);

  Catalog catalog_;
  Workbench workbench_;
  Prober prober_;
  double max_launch_;
  Announce announce_;
  Job job_;
  std::optional<Instance> instance_;
  std::optional<Testbed> testbed_;
  std::optional<db::ConfigKey> consulted_;  ///< Whose results the testbed expects.
  BuiltConfig built_;
  std::map<db::ConfigKey, Pace> paces_;  ///< For the current problem.
};

}  // namespace clhone
