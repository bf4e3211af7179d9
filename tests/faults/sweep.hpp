#pragma once

#include <functional>

#include "tests/layer/tally.hpp"
#include "tests/support/device/on_device.hpp"

namespace clhone::test {

/// Runs a scenario again and again, with a later OpenCL call failing each time.
class Sweep : public UnderLayer {
 protected:
  void SetUp() override;

  /// The scenario calls `under_fault` once. Of a slow one only `samples` runs are made, evenly spread, unless
  /// CLHONE_TEST_EVERY_CALL_FROM is set. It stops at the first run that fails the test.
  void sweep(const std::function<void()>& scenario, long samples = kEveryCall);
  /// The same, and each run must release every OpenCL object that it has made.
  void sweep_for_leaks(const std::function<void()>& scenario, long samples = kEveryCall);

  /// False where the action throws, which must be with an Error that names the failed call and its status.
  bool under_fault(const std::function<void()>& action);

  static layer::Tally& tally();

 private:
  static constexpr long kEveryCall = 1 << 30;

  long failing_call_ = 0;
  long calls_made_ = 0;
};

inline constexpr const char* kNamesTheFault = "cl[A-Z][A-Za-z]+.* failed with CL_OUT_OF_RESOURCES";

}  // namespace clhone::test
