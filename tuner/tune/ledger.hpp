#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "db/database.hpp"
#include "src/spec/instance.hpp"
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

/// One problem's trials on one device: it stores them, and knows what they add up to.
class Ledger {
 public:
  struct Entry {
    db::ConfigKey config;
    Result result;
    bool finalist = false;
  };

  /// Takes up the stored trials that are valid for the spec as it is now.
  Ledger(TuneContext& context, const Problem& problem);

  [[nodiscard]] const Instance& instance() const { return instance_; }
  [[nodiscard]] const Standings& standings() const { return standings_; }
  [[nodiscard]] Config config_of(const db::ConfigKey& key) const;
  [[nodiscard]] Job job_for(const db::ConfigKey& config, Job::Purpose purpose = Job::Purpose::trial) const;

  /// In one transaction. Throws Error once the device has been reset too often to go on.
  void store(const std::vector<Entry>& entries);

  /// For the pool. They mark each running trial in the database, and refer to this object.
  [[nodiscard]] WorkerPool::Hooks hooks();
  /// How often each config was running when an earlier tune died.
  [[nodiscard]] const std::map<db::ConfigKey, int>& deaths() const { return deaths_; }

  /// The winner as lookups will find it, and this run's failures.
  [[nodiscard]] TuneResult result() const;

 private:
  void note(const db::Trial& trial);
  void count(const db::Trial& trial);
  /// For a spec that lacks a reference: the untuned config if it has passed, or else the first that did.
  [[nodiscard]] std::optional<db::ConfigKey> stand_in() const;

  TuneContext& context_;
  Instance instance_;
  db::ProblemKey key_;
  std::string word_;
  std::map<db::ConfigKey, int> deaths_;
  Standings standings_;
  std::int64_t last_measured_at_ = 0;
  std::vector<db::ConfigKey> stand_ins_;               ///< In the order of their claims; some may have failed.
  std::map<db::Outcome, std::vector<Config>> failed_;  ///< In this run.
  std::set<db::ConfigKey> refused_;
  TuneResult result_;
};

}  // namespace clhone
