#pragma once

#include <memory>

namespace clhone {

/// Puts back, at its end, the program's signal handlers that PoCL or LLVM replaced while it lived. An integer division
/// by zero in a kernel must not trap, so the threads that the driver started meanwhile keep PoCL's handler of SIGFPE.
class KeptSignalHandlers {
 public:
  KeptSignalHandlers();
  KeptSignalHandlers(const KeptSignalHandlers&) = delete;
  KeptSignalHandlers& operator=(const KeptSignalHandlers&) = delete;
  ~KeptSignalHandlers();

 private:
  struct Saved;
  std::unique_ptr<Saved> saved_;
};

}  // namespace clhone
