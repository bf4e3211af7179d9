#pragma once

#include <optional>
#include <vector>

#include "src/host/break_even.hpp"
#include "tuner/cli/common.hpp"
#include "tuner/tune/workload.hpp"

namespace clhone::cli {

/// `clhone tune --break-even`.
void tune_break_even(const CommonOptions& common, std::optional<double> budget);

/// The end of a tune, which measures the break-even: all of it after a general tune, and after one of large products on
/// a GPU, that of their types where it is missing.
class BreakEvenStep {
 public:
  /// Takes its time out of the budget.
  BreakEvenStep(CommonOptions common, const std::vector<Demand>& demands, std::optional<double>& budget);

  /// Trouble costs a warning, since the tune itself has succeeded.
  void run() const;

 private:
  CommonOptions common_;
  std::vector<Type> types_;
  bool products_only_;
  std::optional<double> seconds_;
};

}  // namespace clhone::cli
