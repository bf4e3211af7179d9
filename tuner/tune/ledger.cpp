#include "tuner/tune/ledger.hpp"

#include <algorithm>
#include <chrono>

#include "src/check/reference_run.hpp"
#include "src/support/fail.hpp"
#include "src/support/log.hpp"
#include "src/support/text.hpp"
#include "tuner/tune/failure_pattern.hpp"

namespace clhone {
namespace {

// Six resets in a minute crash Windows.
constexpr int kMostDeviceResets = 2;

std::int64_t microseconds_since_1970() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

}  // namespace

Ledger::Ledger(TuneContext& context, const Problem& problem)
    : context_(context),
      instance_(problem),
      key_(instance_.key(context.options.data)),
      word_(to_string(problem)),
      deaths_(context.database.unfinished_attempts(context.device.setting, key_)),
      result_{problem} {
  if (instance_.operation().lacks_reference()) {
    if (const auto untuned = untuned_config(instance_, context.device)) stand_ins_.push_back(untuned->key());
  }
  for (const db::Trial& trial : context.database.trials(context.device.setting, key_)) {
    try {
      if (config_of(trial.config).key() != trial.config) continue;
      note(trial);
      last_measured_at_ = trial.measured_at;
    } catch (const Error& error) {
      log::debug(
          fmt::format("ignoring the stored {} {}: {}", trial.config.variant, trial.config.parameters, error.what()));
    }
  }
  result_.earlier_trials = standings_.all().size();
}

Config Ledger::config_of(const db::ConfigKey& key) const { return config_from(key, instance_, context_.device); }

Job Ledger::job_for(const db::ConfigKey& config, Job::Purpose purpose) const {
  return {word_, config, purpose, context_.options.data};
}

void Ledger::store(const std::vector<Entry>& entries) {
  // The latest time counts, so it must be the latest even where an earlier tune's clock was ahead.
  last_measured_at_ = std::max(microseconds_since_1970(), std::min(last_measured_at_, INT64_MAX - 1) + 1);
  std::vector<db::Trial> trials;
  trials.reserve(entries.size());
  for (const auto& [config, result, finalist] : entries) {
    trials.push_back({.setting = context_.device.setting,
                      .problem = key_,
                      .config = config,
                      .outcome = result.outcome,
                      .seconds = result.seconds,
                      .finalist = finalist,
                      .measured_at = last_measured_at_,
                      .message = result.message});
  }
  context_.database.add(trials);
  for (const db::Trial& trial : trials) {
    note(trial);
    count(trial);
  }
}

void Ledger::note(const db::Trial& trial) {
  standings_.note(trial);
  if (instance_.operation().lacks_reference() && trial.outcome == db::Outcome::ok) stand_ins_.push_back(trial.config);
}

std::optional<db::ConfigKey> Ledger::stand_in() const {
  const auto first =
      std::ranges::find_if(stand_ins_, [&](const auto& key) { return standings_.seconds_of(key).has_value(); });
  return first != stand_ins_.end() ? std::optional(*first) : std::nullopt;
}

void Ledger::count(const db::Trial& trial) {
  const std::string name = to_string(config_of(trial.config));
  log::info(fmt::format("{}: {}: {} {}{}", word_, name, db::name_of(trial.outcome),
                        trial.seconds ? format_duration(*trial.seconds) : "", trial.message));
  const auto add_to = [&](TuneResult::Failures& failures) {
    if (failures.count++ == 0) failures.example = fmt::format("{}: {}", name, trial.message);
  };
  if (trial.outcome == db::Outcome::too_slow && trial.message.empty()) {
    ++result_.dropped_as_slow;
  } else if (trial.outcome == db::Outcome::too_slow && refused_.insert(trial.config).second) {
    add_to(result_.refused);
  }
  if (!db::is_failure(trial.outcome)) return;
  add_to(result_.failures[trial.outcome]);
  failed_[trial.outcome].push_back(config_of(trial.config));
  if (trial.outcome == db::Outcome::device_reset && ++context_.device_resets == kMostDeviceResets) {
    fail(
        "the device has been reset twice, last by {}; stopping, as more resets can crash the machine. The trials "
        "so far are kept, and a shorter --max-launch may help",
        name);
  }
}

WorkerPool::Hooks Ledger::hooks() {
  // A finalist needs no mark, as it has been through a trial.
  const auto marking = [this](auto mark) {
    return [this, mark](const Job& job) {
      if (job.purpose == Job::Purpose::trial) (context_.database.*mark)(context_.device.setting, key_, job.config);
    };
  };
  return {.about_to_run = marking(&db::Database::begin_attempt),
          .given_up = marking(&db::Database::withdraw_attempt),
          .best_seconds = [this] { return standings_.best_seconds(); },
          .stand_in = [this] { return stand_in(); }};
}

TuneResult Ledger::result() const {
  TuneResult result = result_;
  if (const auto winner = standings_.winner()) {
    result.winner = config_of(*winner);
    result.seconds = *standings_.seconds_of(*winner);
  }
  if (!failed_.empty()) {
    std::vector<Config> passed;
    for (const db::ConfigKey& key : standings_.ranking()) passed.push_back(config_of(key));
    for (const auto& [outcome, failed] : failed_) result.failures[outcome].pattern = failure_pattern(failed, passed);
  }
  const std::optional<db::ConfigKey> key = stand_in();
  if (const Operation& operation = instance_.operation();
      !operation.is_product && (key || !operation.lacks_reference())) {
    result.reference =
        describe_reference(instance_, context_.device, key ? std::optional(config_of(*key)) : std::nullopt);
  }
  return result;
}

}  // namespace clhone
