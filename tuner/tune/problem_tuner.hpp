#pragma once

#include <deque>
#include <functional>
#include <map>

#include "db/database.hpp"
#include "src/lookup/shortlist.hpp"
#include "tuner/space/tuning_space.hpp"
#include "tuner/tune/finals.hpp"
#include "tuner/tune/standings.hpp"
#include "tuner/tune/tuning.hpp"
#include "tuner/workers/worker_pool.hpp"

namespace clhone {

/// What the problems of one tune share.
struct TuneContext {
  const TuneOptions& options;
  const DeviceInfo& device;
  db::Database& database;
  WorkerPool& pool;
  int device_resets = 0;
  /// How long a trial has lately taken from submission to result.
  double trial_latency = 0;
};

/// Searches one problem's configs, stores every trial, and settles the winner.
class ProblemTuner {
 public:
  struct Deadlines {
    double share;  ///< When its share of the budget ends.
    double first;  ///< Until when it may go on beyond that, while no config has passed.
  };
  /// Called with the trials so far, the best time, and whether the finals have begun.
  using Tick = std::function<void(std::size_t, std::optional<double>, bool)>;

  /// Takes up the stored trials. `hints` are tried first, in order.
  ProblemTuner(TuneContext& context, const Assignment& assignment, const std::vector<Prospect>& hints, Tick tick);

  TuneResult run(const Deadlines& deadlines);

 private:
  void take_up_stored_trials();
  [[nodiscard]] std::size_t worker_count() const;

  void search(const Deadlines& deadlines);
  [[nodiscard]] bool wants_trial(const Deadlines& deadlines) const;
  [[nodiscard]] double seconds_for_finals(const Deadlines& deadlines) const;
  /// False where there is none to start now.
  bool start_trial();
  void take_trial(const WorkerPool::Done& done);

  [[nodiscard]] Finals enter_finalists() const;
  void hold_finals(double deadline);
  bool play_round(Finals& finals, double deadline);
  void store_verdict(const Finals& finals);

  [[nodiscard]] db::Trial trial_of(const db::ConfigKey& config, const Result& result) const;
  void store(const std::vector<db::Trial>& trials);
  [[nodiscard]] Config config_of(const db::ConfigKey& key) const;

  TuneContext& context_;
  Tick tick_;
  Instance instance_;
  db::ProblemKey key_;
  std::string word_;
  TuningSpace space_;
  search::Search search_;
  Standings standings_;
  std::optional<db::ConfigKey> default_;
  std::map<db::ConfigKey, int> unfinished_;  ///< Configs that were running when an earlier tune died.
  std::deque<db::ConfigKey> suspects_;       ///< Those of them that the search has asked for.
  bool suspect_is_running_ = false;
  std::size_t started_ = 0;
  std::size_t trials_at_last_gain_ = 0;
  double began_;
  TuneResult result_;
};

}  // namespace clhone
