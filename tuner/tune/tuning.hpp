#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "db/records.hpp"
#include "src/spec/config.hpp"
#include "src/spec/instance.hpp"
#include "tuner/search/search.hpp"

// What a tune is asked, and what it tells.
namespace clhone {

/// One of `count` disjoint parts of the work.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

struct Assignment {
  Problem problem;
  double weight = 1;  ///< Its claim on the budget.
  Shard configs{};
};

struct TuneOptions {
  std::filesystem::path database;
  std::optional<double> budget;       ///< Seconds, for all problems together.
  std::optional<std::size_t> trials;  ///< New ones, for each problem.
  search::Strategy strategy = search::Strategy::model;
  std::uint64_t seed = 0;
  bool use_hints = true;  ///< Start from the defaults, and from the winners of other shapes and devices.
  Data data = Data::warm;
  double max_launch = 0;
  std::optional<std::size_t> workers;
  double build_timeout = 30;
  double run_timeout = 10;
  bool show_worker_output = false;
};

struct TuneResult {
  struct Failures {
    std::size_t count = 0;
    std::string example;  ///< The first one's config and message.
    std::string pattern;  ///< The parameter values that set them apart from the configs that passed, if any do.
  };

  Problem problem;
  std::optional<Config> winner{};
  double seconds = 0;
  std::optional<double> default_seconds{};
  std::size_t trials = 0;  ///< In this run.
  std::size_t earlier_trials = 0;
  std::size_t dropped_as_slow = 0;
  std::map<db::Outcome, Failures> failures{};
  Failures refused{};       ///< For a launch that might trip the watchdog.
  std::string reference{};  ///< What a single kernel was compared with.
  double elapsed = 0;
};

struct TuneProgress {
  const Problem& problem;
  std::size_t problem_number;  ///< From 1.
  std::size_t problem_count;
  std::size_t trials;
  std::optional<double> best_seconds;
  double elapsed;                      ///< Of the whole tune.
  std::optional<double> seconds_left;  ///< Likewise, where that can be told.
  bool in_finals;
};

class TuneObserver {
 public:
  virtual ~TuneObserver() = default;
  /// Several times a second.
  virtual void progressed(const TuneProgress& progress) = 0;
  virtual void finished(const TuneResult& result) = 0;
};

}  // namespace clhone
