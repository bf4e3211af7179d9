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

 protected:
  std::string device_;
  double next_at_ = 0;

 private:
  void clear_bar();

  int columns_;
  bool print_results_;
  bool bar_is_shown_ = false;
};

/// For a program to read: lines of "progress: " and a JSON object on stderr, up to ten a second.
class JsonProgress : public ProgressDisplay {
 public:
  JsonProgress(std::string device, bool print_results) : ProgressDisplay(std::move(device), 0, print_results) {}

  void progressed(const TuneProgress& progress) override;
};

}  // namespace clhone::cli
