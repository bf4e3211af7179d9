#pragma once

#include <functional>
#include <optional>

#include "tuner/tune/finals.hpp"
#include "tuner/tune/ledger.hpp"
#include "tuner/workers/host.hpp"

namespace clhone {

/// Has the workers play a problem's finals, and stores the verdict.
class FinalsRunner {
 public:
  /// `tick` is called several times a second.
  FinalsRunner(WorkerPool& pool, Ledger& ledger, Finals finals, std::function<void()> tick)
      : pool_(pool), ledger_(ledger), finals_(std::move(finals)), tick_(std::move(tick)) {}

  /// Until they are settled, the deadline comes or Ctrl-C is pressed. False where every entrant has failed.
  bool run(double deadline);

 private:
  /// False where it was cut short.
  bool play_round(double deadline);
  void store_verdict();

  WorkerPool& pool_;
  Ledger& ledger_;
  Finals finals_;
  std::function<void()> tick_;
  bool began_interrupted_ = host::interrupted();
};

}  // namespace clhone
