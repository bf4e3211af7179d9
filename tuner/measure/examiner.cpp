#include "tuner/measure/examiner.hpp"

#include <fmt/format.h>

#include <algorithm>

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

}  // namespace

Examiner::Examiner(const Device& device, double max_launch, Announce announce)
    : workbench_(cl::Context(device.handle), device),
      prober_(workbench_),
      max_launch_(max_launch),
      announce_(std::move(announce)) {}

void Examiner::prepare(const Job& job) {
  announce_(Stage::preparing, 0);
  paces_.clear();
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

double Examiner::check_repeatedly(const Testbed::Run& run, double seconds) {
  const int checks = std::clamp(static_cast<int>(std::min(kRepeatSeconds / seconds, 1e3)), 1, kRepeatedChecks);
  for (int check = 0; check < checks; ++check) seconds = std::min(seconds, testbed_->check_plain(run));
  return seconds;
}

double Examiner::time_trial(const Testbed::Run& run, double single, std::optional<double> best) {
  const auto is_behind = [&](double seconds, double ratio) { return best && seconds > *best * ratio; };
  if (single > kRepeatSeconds || (single > kTrialBatchSeconds && is_behind(single, kClearlyBehindRatio))) return single;

  const double stop = now() + kRepeatSeconds;
  std::vector<double> samples;
  while (samples.size() < kMostTrialSamples && now() < stop) {
    samples.push_back(time_per_call(*testbed_, run, single, kTrialBatchSeconds));
    const auto [shortest, longest] = std::ranges::minmax(samples);
    const bool is_settled = samples.size() >= 3 && (is_behind(shortest, 1.03) || longest < shortest * 1.01);
    if (is_settled || is_behind(shortest, 2)) break;
  }
  return median(samples);
}

Result Examiner::measure(const Turn& turn) {
  announce_(Stage::running, 0);
  if (!paces_.contains(job_.config)) paces_.emplace(job_.config, prober_.probe(*instance_, built_, max_launch_));
  const Pace& pace = paces_.at(job_.config);
  const bool is_trial = job_.purpose == Job::Purpose::trial;
  if (is_trial && pace.steady && turn.best_seconds && pace.seconds > kHopelessRatio * *turn.best_seconds) {
    return {db::Outcome::too_slow, pace.seconds, {}};
  }

  announce_(Stage::running, 20 * pace.seconds);
  const Plan plan(workbench_, *instance_, built_, pace.cut);
  const Testbed::Run run = [&](const Operands& operands) { plan.enqueue(operands, {.queue = testbed_->queue()()}); };
  double seconds = 0;
  try {
    seconds = testbed_->check_plain(run);
    if (turn.device_is_cold && seconds < kWarmUpSeconds) time_per_call(*testbed_, run, seconds, kWarmUpSeconds);
    if (is_trial) {
      seconds = time_trial(run, std::min(seconds, testbed_->check_scaled(run)), turn.best_seconds);
      // The best so far is served if the tune is cut short.
      if (!turn.best_seconds || seconds < *turn.best_seconds) check_repeatedly(run, seconds);
    } else if (seconds < kRepeatSeconds) {
      if (job_.purpose == Job::Purpose::confirm) seconds = check_repeatedly(run, seconds);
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
