#pragma once

#include <deque>
#include <functional>
#include <set>

#include "src/lookup/shortlist.hpp"
#include "tuner/space/tuning_space.hpp"
#include "tuner/tune/ledger.hpp"

namespace clhone {

/// Searches one problem's configs, stores every trial, and settles the winner.
class ProblemTuner {
 public:
  struct Deadlines {
    double share;  ///< When its share of the budget ends.
    double first;  ///< Until when it may go on beyond that, while no config has passed.
  };
  /// Called with the trials so far, the best time, and whether the finals have begun.
  using Tick = std::function<void(std::size_t, std::optional<double>, bool)>;

  /// Takes up the stored trials. `hints` are tried first: the first, the default, then the rest in order.
  ProblemTuner(TuneContext& context, const Assignment& assignment, const std::vector<Prospect>& hints, Tick tick);

  TuneResult run(const Deadlines& deadlines);

 private:
  [[nodiscard]] std::size_t worker_count() const;

  void search(const Deadlines& deadlines);
  /// The default or the served config has no result yet. Any other that has one would be served in its place.
  [[nodiscard]] bool lacks_baseline() const;
  [[nodiscard]] bool wants_trial(const Deadlines& deadlines) const;
  [[nodiscard]] double seconds_for_finals(const Deadlines& deadlines) const;
  /// False where there is none to start now.
  bool start_trial();
  void take_trial(const WorkerPool::Done& done);

  /// Tries once more the configs that a rival, since discredited, made look hopeless. False where it tried none.
  bool retry_dropped(double deadline);
  void settle_winner(double deadline);

  [[nodiscard]] const Standings& standings() const { return ledger_.standings(); }
  void tick(bool in_finals) const { tick_(trials_, standings().best_seconds(), in_finals); }

  TuneContext& context_;
  Tick tick_;
  double began_;
  Ledger ledger_;
  TuningSpace space_;
  std::optional<search::Candidate> opening_;  ///< It is tried first, whatever the hints.
  search::Search search_;
  std::optional<db::ConfigKey> default_;
  std::optional<db::ConfigKey> served_;  ///< What lookups gave before this tune.
  std::set<db::ConfigKey> retried_;
  std::deque<db::ConfigKey> suspects_;  ///< Asked for by the search, but running when an earlier tune died.
  bool suspect_is_running_ = false;
  std::size_t started_ = 0;
  std::size_t trials_ = 0;
  std::size_t trials_at_last_gain_ = 0;
};

}  // namespace clhone
