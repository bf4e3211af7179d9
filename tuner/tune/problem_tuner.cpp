#include "tuner/tune/problem_tuner.hpp"

#include <algorithm>
#include <thread>

#include "src/check/rotation.hpp"
#include "src/support/numbers.hpp"
#include "tuner/tune/finals_runner.hpp"
#include "tuner/workers/host.hpp"

namespace clhone {
namespace {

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

constexpr double kSecondsForFinalsOnInterrupt = 3;

/// Where a spec lacks a reference, the config that is first in line to stand in for one.
std::optional<search::Candidate> opening_of(const TuningSpace& space, const Instance& instance,
                                            const DeviceInfo& device) {
  const auto untuned = instance.operation().lacks_reference() ? untuned_config(instance, device) : std::nullopt;
  return untuned ? std::optional(space.candidate_of(*untuned)) : std::nullopt;
}

/// Every part has the opening.
std::function<bool(const search::Point&)> part_of(Shard shard, std::optional<search::Candidate> opening) {
  // By the sum of the indices, weighted so that each part keeps every value of every parameter.
  return [shard, opening = std::move(opening)](const search::Point& point) {
    std::size_t mixed = 0;
    for (const std::size_t index : point) mixed = mixed * 1000003 + index;
    return mixed % shard.count == shard.index || (opening && opening->point == point);
  };
}

}  // namespace

ProblemTuner::ProblemTuner(TuneContext& context, const Assignment& assignment, const std::vector<Prospect>& hints,
                           Tick tick)
    : context_(context),
      tick_(std::move(tick)),
      began_(now()),
      ledger_(context, assignment.problem),
      space_(ledger_.instance(), context.device),
      opening_(opening_of(space_, ledger_.instance(), context.device)),
      search_(space_.search_spaces(part_of(assignment.configs, opening_)), context.options.strategy,
              context.options.seed) {
  for (const auto& [config, standing] : standings().all()) {
    search_.tell(space_.candidate_of(ledger_.config_of(config)),
                 standing.seconds ? standing.seconds : standing.estimate);
  }
  if (opening_) search_.suggest(*opening_);
  if (!hints.empty()) {
    served_ = hints.front().config.key();
    search_.suggest(space_.candidate_of(hints.front().config));
  }
  if (const auto hint = std::ranges::find(hints, Match::defaults, &Prospect::match); hint != hints.end()) {
    default_ = hint->config.key();
    search_.suggest(space_.candidate_of(hint->config));
  }
  for (const Prospect& hint : hints) search_.suggest(space_.candidate_of(hint.config));
  context.pool.reconfigure(worker_count(), ledger_.hooks());
}

std::size_t ProblemTuner::worker_count() const {
  const DeviceInfo& device = context_.device;
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const double rotated = context_.options.data == Data::cold ? Rotation::bytes(ledger_.instance(), device) : 0;
  // A single kernel's test data and expected results are whole copies.
  const double copies = ledger_.instance().operation().is_product ? 1.5 : 3;
  const auto fitting =
      static_cast<std::size_t>(static_cast<double>(device.global_memory) / 2 /
                               (copies * ledger_.instance().bytes() + rotated + kDeviceBytesPerWorker));
  return context_.options.workers.value_or(std::clamp<std::size_t>(std::min(cores, fitting), 1, kMostWorkers));
}

double ProblemTuner::seconds_for_finals(const Deadlines& deadlines) const {
  constexpr double usual_measurements = 40;
  constexpr double most_of_share = 0.15;
  const double one = std::max(0.03, 3 * standings().best_seconds().value_or(0));
  return std::min(usual_measurements * one, most_of_share * (deadlines.share - began_));
}

bool ProblemTuner::lacks_baseline() const {
  const auto lacks = [&](const auto& config) { return config && !standings().all().contains(*config); };
  return lacks(served_) || lacks(default_);
}

bool ProblemTuner::wants_trial(const Deadlines& deadlines) const {
  const TuneOptions& options = context_.options;
  if (options.trials && started_ >= *options.trials) return false;
  if (options.budget) {
    if (started_ == 0 && !standings().best_seconds()) return true;
    if (lacks_baseline() && started_ < (served_ == default_ ? 1 : 2)) return true;
    const double margin = standings().best_seconds() ? context_.trial_latency + seconds_for_finals(deadlines) : 0;
    return now() + margin < deadlines.share;
  }
  if (options.trials || options.strategy == search::Strategy::exhaustive) return true;
  const std::size_t patience = std::max({kPatience, kPatiencePerWorker * worker_count(), trials_at_last_gain_});
  return trials_ < trials_at_last_gain_ + patience;
}

bool ProblemTuner::start_trial() {
  if (suspect_is_running_) return false;
  std::optional<db::ConfigKey> config;
  while (!config && (suspects_.empty() || started_ < kTrialsBeforeSuspects)) {
    const auto candidate = search_.ask();
    if (!candidate) break;
    config = space_.config_at(*candidate).key();
    if (ledger_.deaths().contains(*config)) suspects_.push_back(*std::exchange(config, std::nullopt));
  }
  if (!config) {
    if (suspects_.empty() || context_.pool.in_flight() > 0) return false;
    config = suspects_.front();
    suspects_.pop_front();
    suspect_is_running_ = true;
  }
  ++started_;
  if (suspect_is_running_ && ledger_.deaths().at(*config) >= kDeathsToSetAside) {
    take_trial(
        {ledger_.job_for(*config), {db::Outcome::crashed, std::nullopt, "the tuner died twice while it ran"}, 0});
  } else {
    context_.pool.submit(ledger_.job_for(*config));
  }
  return true;
}

void ProblemTuner::take_trial(const WorkerPool::Done& done) {
  constexpr double weight_of_latest = 0.2;
  context_.trial_latency += weight_of_latest * (done.seconds_in_pool - context_.trial_latency);
  suspect_is_running_ = false;
  const std::optional<double> best = standings().best_seconds();
  ++trials_;
  ledger_.store({{done.job.config, done.result}});
  search_.tell(space_.candidate_of(ledger_.config_of(done.job.config)), done.result.seconds);
  if (done.result.outcome == db::Outcome::ok && (!best || *done.result.seconds * kLeastGain < *best)) {
    trials_at_last_gain_ = trials_;
  }
}

void ProblemTuner::search(const Deadlines& deadlines) {
  WorkerPool& pool = context_.pool;
  while (!host::interrupted()) {
    // One at a time, so that a worker which is ready to measure does not wait while many are proposed.
    const bool started = pool.has_room() && wants_trial(deadlines) && start_trial();
    if (!started && pool.in_flight() == 0) break;
    const double cut_off =
        standings().best_seconds() ? deadlines.share - seconds_for_finals(deadlines) / 2 : deadlines.first;
    if (now() > cut_off && !(standings().best_seconds() && lacks_baseline())) break;
    if (const auto done = started ? pool.wait(0) : pool.wait()) take_trial(*done);
    tick(false);
  }
  pool.abandon();
}

bool ProblemTuner::retry_dropped(double deadline) {
  const auto may_go_on = [&] { return !host::interrupted() && (now() < deadline || !standings().best_seconds()); };
  const std::size_t retried_before = retried_.size();
  while (may_go_on()) {
    const std::vector<db::ConfigKey> dropped = standings().wrongly_dropped();
    const auto next = std::ranges::find_if(dropped, [&](const auto& config) { return !retried_.contains(config); });
    if (next == dropped.end()) break;
    retried_.insert(*next);
    context_.pool.submit(ledger_.job_for(*next));
    while (context_.pool.in_flight() > 0 && may_go_on()) {
      if (const auto done = context_.pool.wait()) ledger_.store({{done->job.config, done->result}});
      tick(false);
    }
  }
  context_.pool.abandon();
  return retried_.size() > retried_before;
}

void ProblemTuner::settle_winner(double deadline) {
  const auto hold_finals = [this](double until) {
    return FinalsRunner(context_.pool, ledger_, finals_among(standings(), default_, served_), [this] { tick(true); })
        .run(until);
  };
  retry_dropped(deadline);
  // Again after failures in the finals, as the next in line has not been confirmed.
  for (bool settled = false; !settled && standings().best_seconds() && !host::interrupted();) {
    const bool has_survivor = hold_finals(std::max(deadline, now()));
    settled = !retry_dropped(deadline) && has_survivor;
  }
  // Without finals, an earlier winner would stand in the way of the best so far.
  if (host::interrupted() && standings().best_seconds() && standings().winner() != standings().ranking().front()) {
    hold_finals(now() + kSecondsForFinalsOnInterrupt);
  }
}

TuneResult ProblemTuner::run(const Deadlines& deadlines) {
  try {
    search(deadlines);
    settle_winner(deadlines.share);
  } catch (const std::exception&) {
    context_.pool.abandon();
    throw;
  }
  TuneResult result = ledger_.result();
  if (default_) result.default_seconds = standings().seconds_of(*default_);
  result.trials = trials_;
  result.elapsed = now() - began_;
  return result;
}

}  // namespace clhone
