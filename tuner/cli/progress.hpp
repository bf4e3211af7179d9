#pragma once

#include <string>

#include "tuner/tune/tuning.hpp"

namespace clhone::cli {

/// Shows a tune's progress on stderr: as a live bar that is `columns` wide, or with 0 as a few plain lines.
/// With `print_results`, each problem's summary goes to stdout as it ends.
class ProgressDisplay : public TuneObserver {
 public:
  ProgressDisplay(std::string device, int columns, bool print_results)
      : device_(std::move(device)), columns_(columns), print_results_(print_results) {}
  ~ProgressDisplay() override { clear_bar(); }

  void progressed(const TuneProgress& progress) override;
  void finished(const TuneResult& result) override;

 private:
  void clear_bar();

  std::string device_;
  int columns_;
  bool print_results_;
  double next_at_ = 0;
  bool bar_is_shown_ = false;
};

}  // namespace clhone::cli
