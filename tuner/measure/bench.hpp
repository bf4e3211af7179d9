#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "src/runtime/engine.hpp"

namespace clhone {

struct BenchResult {
  double seconds = 0;                ///< The median for one call among back-to-back calls.
  std::optional<std::string> fault;  ///< What was wrong with the result, if anything.
  std::size_t launches = 0;
  double longest_launch_seconds = 0;
  std::string digest;  ///< Of the output's bits, on data that is the same in every run.
};

/// Runs a problem as an application's call would run, checks the result, and times it.
BenchResult bench(Engine& engine, const Problem& problem);

}  // namespace clhone
