#include "tuner/measure/examiner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/check/reference_run.hpp"
#include "src/launch/rejection.hpp"
#include "src/support/numbers.hpp"
#include "tuner/measure/timing.hpp"

namespace clhone {
namespace {

// Against the best time so far.
constexpr double kHopelessRatio = 3;
constexpr double kClearlyBehindRatio = 1.25;

constexpr double kWarmUpSeconds = 0.2;
constexpr double kTrialBatchSeconds = 2e-3;
constexpr double kCarefulBatchSeconds = 20e-3;
constexpr std::size_t kMostTrialSamples = 7;
// Repeats of a trial's timing, and of its checks, each stop after this long.
constexpr double kRepeatSeconds = 0.5;
constexpr int kRepeatedChecks = 10;
// A trial that has had the fewest repeats gets no more after this long. The finals are more thorough.
constexpr double kAmpleSeconds = 0.05;
constexpr std::size_t kFewestTrialSamples = 3;
constexpr int kFewestTrialChecks = 5;

}  // namespace

Examiner::Examiner(const Device& device, double max_launch, Announce announce)
    : workbench_(cl::Context(device.handle), device),
      prober_(workbench_),
      max_launch_(max_launch),
      announce_(std::move(announce)) {}

void Examiner::prepare(const Job& job) {
  announce_(Stage::preparing, 0);
  paces_.clear();
  prober_.share(nullptr);
  consulted_.reset();
  testbed_.reset();
  instance_.emplace(parse_problem(job.problem, catalog_));
  try {
    testbed_.emplace(workbench_, workbench_.make_queue(), *instance_);
    if (job.data == Data::cold) testbed_->make_cold();
    // The checking kernels' first launches are slow on some drivers.
    testbed_->check_inputs();
  } catch (const Rejection& rejection) {
    throw Error(fmt::format("the kernels that check results do not work on this device: {}", rejection.what()));
  }
  prober_.share(testbed_->arrays());
  if (const std::optional<Variant>& reference = instance_->operation().reference) {
    announce_(Stage::consulting_reference, 0);
    try {
      workbench_.build(defaults_of(*reference, *instance_, workbench_.info()), *instance_, Workbench::Binaries::cached);
    } catch (const Rejection& rejection) {
      fail("the reference does not build: {}", rejection.what());
    }
  }
}

bool Examiner::consult_reference(const Turn& turn) {
  const Operation& operation = instance_->operation();
  if (operation.lacks_reference() && !turn.stand_in) return false;
  if (!operation.needs_reference_run() || (consulted_ && (operation.reference || consulted_ == turn.stand_in)))
    return true;
  announce_(Stage::consulting_reference, 0);
  const Config config = operation.reference ? defaults_of(*operation.reference, *instance_, workbench_.info())
                                            : config_from(*turn.stand_in, *instance_, workbench_.info());
  try {
    consult(*testbed_, prober_, config, max_launch_,
            [this](double seconds) { announce_(Stage::consulting_reference, 20 * seconds); });
  } catch (const Rejection& rejection) {
    fail("{} cannot serve as the reference: {}", describe_reference(*instance_, workbench_.info(), config),
         rejection.what());
  }
  consulted_ = config.key();
  return true;
}

void Examiner::check_in_pieces(const Cut& cut) {
  const std::optional<Cut> finer = cut_for_testing(Scope(built_.config, *instance_, workbench_.info()), cut);
  if (!finer) return;
  const Plan plan(workbench_, *instance_, built_, *finer);
  try {
    testbed_->check_plain(testbed_->run_of(plan));
  } catch (const Rejection& rejection) {
    throw Rejection(rejection.outcome(), fmt::format("when it is split as its spec allows, {}", rejection.what()));
  }
}

void Examiner::build(const Job& job) {
  if (job.problem != job_.problem || job.data != job_.data) prepare(job);
  job_ = job;
  announce_(Stage::building, 0);
  const double start = now();
  const Config config = config_from(job.config, *instance_, workbench_.info());
  if (config.key() != job.config) throw Error("the variant " + job.config.variant + " has changed during the tune");
  built_ = workbench_.build(config, *instance_, Workbench::Binaries::uncached);
  if (!workbench_.info().is_cpu() || paces_.contains(job.config)) return;
  announce_(Stage::running, 10 * (now() - start));
  prober_.warm_up(*instance_, built_);
}

std::vector<double> Examiner::check_repeatedly(const Testbed::Run& run, double seconds) {
  const int checks = std::clamp(static_cast<int>(std::min(kRepeatSeconds / seconds, 1e3)), 1, kRepeatedChecks);
  const double ample = job_.purpose == Job::Purpose::trial ? now() + kAmpleSeconds : INFINITY;
  std::vector<double> samples;
  for (int check = 0; check < checks && (check < kFewestTrialChecks || now() < ample); ++check) {
    samples.push_back(testbed_->check_plain(run));
  }
  return samples;
}

double Examiner::time_trial(const Testbed::Run& run, double single, std::optional<double> best) {
  const auto is_behind = [&](double seconds, double ratio) { return best && seconds > *best * ratio; };
  if (single > kRepeatSeconds || (single > kTrialBatchSeconds && is_behind(single, kClearlyBehindRatio))) return single;

  const double start = now();
  std::vector<double> samples;
  while (samples.size() < kMostTrialSamples &&
         now() < start + (samples.size() < kFewestTrialSamples ? kRepeatSeconds : kAmpleSeconds)) {
    samples.push_back(time_per_call(*testbed_, run, single, kTrialBatchSeconds));
    const auto [shortest, longest] = std::ranges::minmax(samples);
    const bool is_settled =
        samples.size() >= kFewestTrialSamples && (is_behind(shortest, 1.03) || longest < shortest * 1.01);
    if (is_settled || is_behind(shortest, 2)) break;
  }
  return median(samples);
}

double Examiner::finish_trial(const Testbed::Run& run, const Cut& cut, double single, std::optional<double> best) {
  single = std::min(single, testbed_->check_scaled(run));
  // Long launches are timed one by one, so those of the checks ahead will serve.
  const bool checks_time_it = single > kTrialBatchSeconds && (!best || single * kClearlyBehindRatio < *best);
  const double seconds = checks_time_it ? single : time_trial(run, single, best);
  if (best && seconds >= *best) return seconds;
  // The best so far is served if the tune is cut short.
  std::vector<double> samples = check_repeatedly(run, seconds);
  check_in_pieces(cut);
  samples.push_back(single);
  return checks_time_it ? median(samples) : seconds;
}

Result Examiner::measure(const Turn& turn) {
  const bool has_reference = consult_reference(turn);
  announce_(Stage::running, 0);
  const bool is_trial = job_.purpose == Job::Purpose::trial;
  const double hopeless = is_trial && turn.best_seconds ? kHopelessRatio * *turn.best_seconds : INFINITY;
  const auto known = paces_.find(job_.config);
  const Pace pace = known != paces_.end() ? known->second : prober_.probe(*instance_, built_, max_launch_, hopeless);
  if (pace.refusal || (pace.steady && pace.seconds > hopeless)) {
    return {db::Outcome::too_slow, pace.seconds, pace.refusal.value_or("")};
  }
  paces_.emplace(job_.config, pace);

  announce_(Stage::running, 20 * pace.seconds);
  const Plan plan(workbench_, *instance_, built_, pace.cut);
  const Testbed::Run run = testbed_->run_of(plan);
  double seconds = 0;
  try {
    if (!has_reference) {
      consulted_.reset();
      adopt_results(*testbed_, run);
      consulted_ = job_.config;
      announce_(Stage::running, 20 * pace.seconds);
    }
    seconds = testbed_->check_plain(run);
    announce_(Stage::running, 20 * std::max(pace.seconds, seconds));
    if (turn.device_is_cold && seconds < kWarmUpSeconds) time_per_call(*testbed_, run, seconds, kWarmUpSeconds);
    if (is_trial) {
      seconds = finish_trial(run, pace.cut, seconds, turn.best_seconds);
    } else if (seconds < kRepeatSeconds) {
      if (job_.purpose == Job::Purpose::confirm) {
        seconds = std::min(seconds, std::ranges::min(check_repeatedly(run, seconds)));
        check_in_pieces(pace.cut);
      }
      seconds = time_per_call(*testbed_, run, seconds, kCarefulBatchSeconds);
    }
  } catch (const Rejection&) {
    // A write into an input is the graver fault, and would spoil later trials.
    testbed_->check_inputs();
    throw;
  }
  if (job_.purpose != Job::Purpose::retime) testbed_->check_inputs();
  return {db::Outcome::ok, seconds, {}};
}

bool Examiner::compiler_works() {
  try {
    const Program trivial(workbench_.context(), workbench_.device(), "kernel void nothing(global int* x) { *x = 0; }",
                          "", nullptr);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace clhone
