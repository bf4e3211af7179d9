#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "src/runtime/engine.hpp"
#include "tuner/measure/host_bench.hpp"

namespace clhone {

struct BenchOptions {
  Data data = Data::warm;
  Effort effort = kThorough;
  const HostBlas* host = nullptr;  ///< To compare with, if any.
};

struct BenchResult {
  double seconds = 0;                ///< The median for one call among back-to-back calls.
  std::optional<std::string> fault;  ///< What was wrong with the result, if anything.
  std::string reference;             ///< What a single kernel was compared with.
  std::size_t launches = 0;
  double longest_launch_seconds = 0;
  std::string digest;  ///< Of the output's bits, on data that is the same in every run.
  std::optional<HostTimes> host;

  [[nodiscard]] bool is_correct() const { return !fault && !(host && host->fault); }
};

/// Runs a problem as an application's call would run, checks the result, and times it.
BenchResult bench(Engine& engine, const Problem& problem, const BenchOptions& options = {});

}  // namespace clhone
