#include "tuner/tune/problem_tuner.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "src/support/fail.hpp"
#include "src/support/log.hpp"
#include "src/support/numbers.hpp"
#include "src/support/text.hpp"
#include "tuner/workers/host.hpp"

namespace clhone {
namespace {

constexpr double kTickSeconds = 0.1;

constexpr std::size_t kMostWorkers = 16;
constexpr double kDeviceBytesPerWorker = 600 << 20;  // a driver's context, and the probe's buffers

// With no budget, the search ends after this many trials without a gain, or as many as the last gain took.
constexpr std::size_t kPatience = 60;
constexpr std::size_t kPatiencePerWorker = 12;
constexpr double kLeastGain = 1.01;

// A config that was running when a tune died runs again alone, and not at once, so that a tune that is killed
// again and again soon after its start does not blame the same config twice.
constexpr std::size_t kTrialsBeforeSuspects = 8;
constexpr int kDeathsToSetAside = 2;
// Six resets in a minute crash Windows.
constexpr int kMostDeviceResets = 2;

constexpr std::size_t kFinalistsOfEachKind = 4;
constexpr double kContenderRatio = 1.2;
constexpr double kSecondsForFinalsOnInterrupt = 3;

std::function<bool(const search::Point&)> part_of(Shard shard) {
  // By the sum of the indices, weighted so that each part keeps every value of every parameter.
  return [shard](const search::Point& point) {
    std::size_t mixed = 0;
    for (const std::size_t index : point) mixed = mixed * 1000003 + index;
    return mixed % shard.count == shard.index;
  };
}

}  // namespace

ProblemTuner::ProblemTuner(TuneContext& context, const Assignment& assignment, const std::vector<Prospect>& hints,
                           Tick tick)
    : context_(context),
      tick_(std::move(tick)),
      instance_(assignment.problem),
      key_(instance_.key()),
      word_(to_string(assignment.problem)),
      space_(instance_, context.device),
      search_(space_.search_spaces(part_of(assignment.configs)), context.options.strategy, context.options.seed),
      unfinished_(context.database.unfinished_attempts(context.device.setting, key_)),
      began_(now()),
      result_{assignment.problem} {
  take_up_stored_trials();
  for (const Prospect& hint : hints) {
    search_.suggest(space_.candidate_of(hint.config));
    if (hint.match == Match::defaults && !default_) default_ = hint.config.key();
  }

  // Only a first trial is marked: a finalist has been through one.
  const auto marking =
      [this](void (db::Database::*mark)(const db::Setting&, const db::ProblemKey&, const db::ConfigKey&)) {
        return [this, mark](const Job& job) {
          if (job.purpose == Job::Purpose::trial) (context_.database.*mark)(context_.device.setting, key_, job.config);
        };
      };
  context.pool.reconfigure(worker_count(), {.about_to_run = marking(&db::Database::begin_attempt),
                                            .given_up = marking(&db::Database::withdraw_attempt),
                                            .best_seconds = [this] { return standings_.best_seconds(); }});
}

Config ProblemTuner::config_of(const db::ConfigKey& key) const { return config_from(key, instance_, context_.device); }

void ProblemTuner::take_up_stored_trials() {
  std::map<search::Candidate, db::Trial> latest;
  for (db::Trial& trial : context_.database.trials(context_.device.setting, key_)) {
    try {
      const Config config = config_of(trial.config);
      if (config.key() != trial.config) continue;
      standings_.note(trial);
      latest.insert_or_assign(space_.candidate_of(config), std::move(trial));
    } catch (const Error& error) {
      log::debug(
          fmt::format("ignoring the stored {} {}: {}", trial.config.variant, trial.config.parameters, error.what()));
    }
  }
  for (const auto& [candidate, trial] : latest) {
    search_.tell(candidate,
                 trial.outcome == db::Outcome::too_slow ? trial.seconds : standings_.seconds_of(trial.config));
  }
  result_.earlier_trials = latest.size();
}

std::size_t ProblemTuner::worker_count() const {
  const DeviceInfo& device = context_.device;
  // Beside a GPU's workers, one core is left to the tuner and the worker that measures.
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 2U) - (device.is_cpu() ? 0 : 1);
  const auto fitting = static_cast<std::size_t>(static_cast<double>(device.global_memory) / 2 /
                                                (1.5 * instance_.bytes() + kDeviceBytesPerWorker));
  return context_.options.workers.value_or(std::clamp<std::size_t>(std::min(cores, fitting), 1, kMostWorkers));
}

db::Trial ProblemTuner::trial_of(const db::ConfigKey& config, const Result& result) const {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return {.setting = context_.device.setting,
          .problem = key_,
          .config = config,
          .outcome = result.outcome,
          .seconds = result.seconds,
          .measured_at = std::chrono::duration_cast<std::chrono::microseconds>(since_1970).count(),
          .message = result.message};
}

void ProblemTuner::store(const std::vector<db::Trial>& trials) {
  context_.database.add(trials);
  for (const db::Trial& trial : trials) {
    standings_.note(trial);
    const std::string name = to_string(config_of(trial.config));
    log::info(fmt::format("{}: {}: {} {}{}", word_, name, db::name_of(trial.outcome),
                          trial.seconds ? format_duration(*trial.seconds) : "", trial.message));
    if (trial.outcome == db::Outcome::too_slow) ++result_.dropped_as_slow;
    if (!db::is_failure(trial.outcome)) continue;
    TuneResult::Failures& failures = result_.failures[trial.outcome];
    if (failures.count++ == 0) failures.example = fmt::format("{}: {}", name, trial.message);
    if (trial.outcome == db::Outcome::device_reset && ++context_.device_resets == kMostDeviceResets) {
      fail(
          "the device has been reset twice, last by {}; stopping, as more resets can crash the machine. The trials "
          "so far are kept, and a shorter --max-launch may help",
          name);
    }
  }
}

double ProblemTuner::seconds_for_finals(const Deadlines& deadlines) const {
  constexpr double usual_measurements = 40;
  constexpr double most_of_share = 0.15;
  const double one = std::max(0.03, 3 * standings_.best_seconds().value_or(0));
  return std::min(usual_measurements * one, most_of_share * (deadlines.share - began_));
}

bool ProblemTuner::wants_trial(const Deadlines& deadlines) const {
  const TuneOptions& options = context_.options;
  if (options.trials && started_ >= *options.trials) return false;
  if (options.budget) {
    if (started_ == 0 && !standings_.best_seconds()) return true;
    const double margin = standings_.best_seconds() ? context_.trial_latency + seconds_for_finals(deadlines) : 0;
    return now() + margin < deadlines.share;
  }
  if (options.trials || options.strategy == search::Strategy::exhaustive) return true;
  const std::size_t patience = std::max({kPatience, kPatiencePerWorker * worker_count(), trials_at_last_gain_});
  return result_.trials < trials_at_last_gain_ + patience;
}

bool ProblemTuner::start_trial() {
  if (suspect_is_running_) return false;
  std::optional<db::ConfigKey> config;
  while (!config && (suspects_.empty() || started_ < kTrialsBeforeSuspects)) {
    const auto candidate = search_.ask();
    if (!candidate) break;
    config = space_.config_at(*candidate).key();
    if (unfinished_.contains(*config)) suspects_.push_back(*std::exchange(config, std::nullopt));
  }
  if (!config) {
    if (suspects_.empty() || context_.pool.in_flight() > 0) return false;
    config = suspects_.front();
    suspects_.pop_front();
    suspect_is_running_ = true;
  }
  ++started_;
  if (suspect_is_running_ && unfinished_.at(*config) >= kDeathsToSetAside) {
    take_trial({{word_, *config}, {db::Outcome::crashed, std::nullopt, "the tuner died twice while it ran"}, 0});
  } else {
    context_.pool.submit({word_, *config});
  }
  return true;
}

void ProblemTuner::take_trial(const WorkerPool::Done& done) {
  constexpr double weight_of_latest = 0.2;
  context_.trial_latency += weight_of_latest * (done.seconds_in_pool - context_.trial_latency);
  suspect_is_running_ = false;
  const std::optional<double> best = standings_.best_seconds();
  ++result_.trials;
  store({trial_of(done.job.config, done.result)});
  search_.tell(space_.candidate_of(config_of(done.job.config)), done.result.seconds);
  if (done.result.outcome == db::Outcome::ok && (!best || *done.result.seconds * kLeastGain < *best)) {
    trials_at_last_gain_ = result_.trials;
  }
}

void ProblemTuner::search(const Deadlines& deadlines) {
  WorkerPool& pool = context_.pool;
  while (!host::interrupted()) {
    // One at a time, so that a worker which is ready to measure does not wait while many are proposed.
    const bool started = pool.has_room() && wants_trial(deadlines) && start_trial();
    if (!started && pool.in_flight() == 0) break;
    const double cut_off =
        standings_.best_seconds() ? deadlines.share - seconds_for_finals(deadlines) / 2 : deadlines.first;
    if (now() > cut_off) break;
    if (const auto done = pool.wait(started ? 0 : kTickSeconds)) take_trial(*done);
    tick_(result_.trials, standings_.best_seconds(), false);
  }
  pool.abandon();
}

Finals ProblemTuner::enter_finalists() const {
  std::vector<db::ConfigKey> entrants = standings_.finalists();
  entrants.resize(std::min(entrants.size(), kFinalistsOfEachKind));
  const bool default_passed = default_ && standings_.seconds_of(*default_);
  std::optional<db::ConfigKey> incumbent = default_passed ? default_ : std::nullopt;
  if (!entrants.empty()) incumbent = entrants.front();

  const auto enter = [&](const db::ConfigKey& config) {
    if (std::ranges::count(entrants, config) == 0) entrants.push_back(config);
  };
  const std::vector<db::ConfigKey> ranking = standings_.ranking();
  for (std::size_t place = 0; place < std::min(ranking.size(), kFinalistsOfEachKind); ++place) {
    if (*standings_.seconds_of(ranking[place]) <= kContenderRatio * *standings_.best_seconds()) enter(ranking[place]);
  }
  if (default_passed) enter(*default_);
  return {entrants, incumbent};
}

bool ProblemTuner::play_round(Finals& finals, double deadline) {
  WorkerPool& pool = context_.pool;
  std::vector<db::ConfigKey> order = finals.entrants();
  std::ranges::rotate(order, order.begin() + static_cast<std::ptrdiff_t>(finals.rounds() % order.size()));
  for (const db::ConfigKey& config : order) {
    pool.submit({word_, config, finals.rounds() == 0 ? Job::Purpose::confirm : Job::Purpose::retime});
  }
  const bool was_interrupted = host::interrupted();
  Finals::Round round;
  while (pool.in_flight() > 0) {
    if (now() > deadline || host::interrupted() != was_interrupted) {
      pool.abandon();
      return false;
    }
    const auto done = pool.wait(kTickSeconds);
    tick_(result_.trials, standings_.best_seconds(), true);
    if (!done) continue;
    if (done->result.outcome == db::Outcome::ok) {
      round.emplace(done->job.config, *done->result.seconds);
    } else {
      finals.disqualify(done->job.config);
      store({trial_of(done->job.config, done->result)});
    }
  }
  finals.add(std::move(round));
  return true;
}

void ProblemTuner::store_verdict(const Finals& finals) {
  // Lookups take the finalist with the lowest latest time. So the winner is stored as one, and so are earlier
  // winners, whose old times must stop counting; a rival that led by chance is not.
  const db::ConfigKey winner = finals.winner();
  const std::vector<db::ConfigKey> earlier = standings_.finalists();
  std::vector<db::Trial> trials;
  for (const db::ConfigKey& config : finals.entrants()) {
    trials.push_back(trial_of(config, {db::Outcome::ok, finals.seconds_of(config), {}}));
    trials.back().finalist = config == winner || std::ranges::count(earlier, config) != 0;
  }
  store(trials);
}

void ProblemTuner::hold_finals(double deadline) {
  // Once more where every entrant fails, as the next in line has not been confirmed.
  while (standings_.best_seconds()) {
    Finals finals = enter_finalists();
    // A round that has begun may run a little late, as abandoning it would cost the workers.
    constexpr double grace_seconds = 1;
    double last_round = 0;
    while (!finals.is_settled() && (finals.rounds() == 0 || now() + last_round < deadline)) {
      const double start = now();
      if (!play_round(finals, deadline + grace_seconds)) break;
      last_round = finals.rounds() == 1 ? 0 : now() - start;
    }
    if (finals.entrants().empty()) continue;
    if (finals.rounds() > 0) store_verdict(finals);
    return;
  }
}

TuneResult ProblemTuner::run(const Deadlines& deadlines) {
  try {
    search(deadlines);
    if (!host::interrupted()) {
      hold_finals(std::max(deadlines.share, now()));
    } else if (!standings_.finalists().empty() && standings_.finalists().front() != standings_.ranking().front()) {
      // Without finals, the earlier winner would stand.
      hold_finals(now() + kSecondsForFinalsOnInterrupt);
    }
  } catch (const Error&) {
    context_.pool.abandon();
    throw;
  }

  const std::vector<db::ConfigKey> finalists = standings_.finalists();
  if (const auto ranking = finalists.empty() ? standings_.ranking() : finalists; !ranking.empty()) {
    result_.winner = config_of(ranking.front());
    result_.seconds = *standings_.seconds_of(ranking.front());
  }
  if (default_) result_.default_seconds = standings_.seconds_of(*default_);
  result_.elapsed = now() - began_;
  return result_;
}

}  // namespace clhone
