#pragma once

#include <functional>
#include <vector>

#include "clhone/host.hpp"
#include "src/host/break_even.hpp"
#include "src/spec/catalog.hpp"
#include "tuner/measure/host_blas.hpp"

namespace clhone {

/// A call's seconds on the host's BLAS, and on the device from host arrays.
struct Contest {
  double host;
  double device;
};

/// Times a row-major call with no gaps, where n = 1 is a GEMV. Nothing once there is no time left.
using TimeContest = std::function<std::optional<Contest>(const Gemm&)>;

/// Times ever larger calls, and finds the one from which the device wins them all. Nothing where time ran out.
std::optional<BreakEven::Threshold> find_threshold(Load::Kind kind, Type type, const TimeContest& time);

/// Times calls on this machine until `must_stop`. Throws Error where the host has no BLAS.
class ContestTimer {
 public:
  ContestTimer(HostRuntime& runtime, std::function<bool()> must_stop);

  [[nodiscard]] const std::string& host_blas() const { return blas_.name(); }
  std::optional<Contest> operator()(const Gemm& call);

 private:
  HostRuntime& runtime_;
  std::function<bool()> must_stop_;
  HostBlas blas_;
  Catalog catalog_;
  std::array<std::vector<std::byte>, 3> arrays_;
};

}  // namespace clhone
