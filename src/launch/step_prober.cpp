#include "src/launch/step_prober.hpp"

#include <algorithm>

#include "src/support/log.hpp"
#include "src/support/numbers.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr double kLongEnoughToTime = 2e-3;
constexpr double kMostGrowth = 8;
// No part of a probe aims to be longer, even without a launch limit.
constexpr double kLongestPart = 0.05;
// Half of what Windows allows.
constexpr double kWatchdogSeconds = 1;

/// Of each step; 0 for one that does not run.
std::vector<std::int64_t> rows_of_steps(const Scope& scope) {
  std::vector<std::int64_t> rows;
  for (const Step& step : scope.variant().steps)
    rows.push_back(scope(step.when).truthy() ? scope.grid(step).rows() : 0);
  return rows;
}

Cut uncut(const Instance& instance, const Variant& variant) {
  return {instance.sizes(), instance.sizes(), std::vector<Stint>(variant.steps.size())};
}

Stint stint_for(const Step& step, std::int64_t rows, double seconds, double target) {
  // One that fits is still flushed by itself, unless it is short.
  if (!step.splits || seconds <= target / kMostGrowth) return {};
  const double fitting = static_cast<double>(rows) * std::min(1.0, target / seconds);
  return {std::max<std::int64_t>(1, static_cast<std::int64_t>(fitting))};
}

std::string refusal_of(const Step& step, double seconds) {
  return fmt::format("one launch of {} would take about {}, and the device's watchdog may reset it; {}", step.kernel,
                     format_duration(seconds),
                     step.splits ? "split it along an axis with more groups, or tune a smaller problem"
                                 : "give the step a `split` axis, or tune a smaller problem");
}

double volume_of(const Instance& instance) {
  double volume = 1;
  for (const std::int64_t size : instance.sizes()) volume *= static_cast<double>(size);
  return instance.flops().value_or(volume);
}

}  // namespace

void StepProber::share(std::shared_ptr<const SampleArrays> arrays) {
  arrays_.clear();
  if (arrays) arrays_[arrays->instance().sizes()] = std::move(arrays);
}

const SampleArrays& StepProber::restored_arrays(const Instance& instance) {
  std::shared_ptr<const SampleArrays>& arrays = arrays_[instance.sizes()];
  stopwatch_.guard_scratch();
  if (!arrays) arrays = std::make_shared<const SampleArrays>(workbench_, instance);
  arrays->restore(stopwatch_.queue());
  return *arrays;
}

double StepProber::time_step(const SampleArrays& arrays, const BuiltConfig& built, std::size_t step, std::int64_t rows,
                             int runs) {
  Cut cut = uncut(arrays.instance(), *built.config.variant);
  for (std::size_t i = 0; i < cut.stints.size(); ++i) cut.stints[i].rows = i == step ? rows : 0;
  return stopwatch_.time_of(Plan(workbench_, arrays.instance(), built, cut), arrays.operands(), runs,
                            kLongEnoughToTime / 2);
}

StepProber::Estimate StepProber::estimate_by_rows(const SampleArrays& arrays, const BuiltConfig& built,
                                                  std::size_t step, std::int64_t rows, double target, double hopeless) {
  const double longest = std::min(target, kLongestPart);
  double earlier_estimate = INFINITY;
  for (std::int64_t part = 1;;) {
    const double share = static_cast<double>(part) / static_cast<double>(rows);
    double seconds = time_step(arrays, built, step, part, 2);
    // A hiccup must not cost a config its trial.
    if (seconds >= kLongEnoughToTime && seconds / share > hopeless)
      seconds = std::min(seconds, time_step(arrays, built, step, part, 1));
    const double estimate = seconds / share;
    // Until a part fills the device, a larger one takes no longer, and the estimate keeps falling.
    const bool is_settled = seconds >= kLongEnoughToTime && estimate > 0.75 * earlier_estimate;
    // The first rows may be the slowest, so a config is given up only on a part that takes a while itself.
    const bool is_proven =
        seconds >= std::max(hopeless / 3, kLongEnoughToTime) || (is_settled && seconds >= longest / 2);
    if (part == rows || seconds >= longest / 2 || estimate <= longest / kMostGrowth ||
        (estimate > hopeless ? is_proven : is_settled)) {
      return {estimate, is_proven || (part == rows && seconds >= kLongEnoughToTime)};
    }
    earlier_estimate = estimate;
    const double wanted = std::max(2 * kLongEnoughToTime, 2 * seconds);
    const double growth = std::clamp(std::min(wanted, longest) / seconds, 2.0, kMostGrowth);
    part = std::min(rows, static_cast<std::int64_t>(static_cast<double>(part) * growth));
  }
}

std::vector<StepProber::Estimate> StepProber::estimate_by_problems(const Instance& instance, const Config& config,
                                                                   double target) {
  const std::size_t steps = config.variant->steps.size();
  std::vector<Estimate> estimates(steps);
  std::vector<double> earlier(steps);
  double earlier_volume = 0;
  for (int doublings = 0;; ++doublings) {
    const Instance part = instance.small_problem(doublings);
    const Instance next = instance.small_problem(doublings + 1);
    if (!Scope(config, part, workbench_.info())(config.variant->applies).truthy()) {
      fail("{}: the spec's small problem, doubled {} times, is not one that the kernel applies to",
           config.variant->applies.origin(), doublings);
    }
    const BuiltConfig built = workbench_.build(config, part, Workbench::Binaries::uncached);
    const SampleArrays& arrays = restored_arrays(part);
    const double volume = volume_of(part);
    double longest_next = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      // A step that is not the last must run once, as the next may take its results for indices.
      const double seconds = time_step(arrays, built, step, Stint::kAll, steps == 1 ? 2 : 1);
      const bool has_trend = earlier[step] > 0 && volume > earlier_volume;
      const double seen = has_trend ? std::log(seconds / earlier[step]) / std::log(volume / earlier_volume) : 0;
      const double exponent = instance.flops() ? 1 : std::clamp(seen, 1.0, 3.0);
      const auto at = [&](const Instance& other) { return seconds * std::pow(volume_of(other) / volume, exponent); };
      estimates[step] = {at(instance), seconds >= kLongEnoughToTime && (seen > 0.75 || seconds > kLongestPart / 4)};
      longest_next = std::max(longest_next, has_trend ? at(next) : std::max(at(next), kMostGrowth * seconds));
      earlier[step] = seconds;
    }
    earlier_volume = volume;
    if (next.sizes() == part.sizes() || next.sizes() == instance.sizes() ||
        longest_next > std::min(target, kLongestPart)) {
      return estimates;
    }
  }
}

Pace StepProber::probe(const Instance& instance, const BuiltConfig& built, double max_launch, double hopeless) {
  const std::vector<Step>& steps = built.config.variant->steps;
  const std::vector<std::int64_t> rows = rows_of_steps(Scope(built.config, instance, workbench_.info()));
  const double target = launch_target(max_launch);
  const bool is_guarded = workbench_.info().may_have_watchdog && max_launch > 0;
  const bool works_up =
      !std::ranges::all_of(steps, &Step::splits) && instance.small_problem().sizes() != instance.sizes();
  const std::vector<Estimate> by_problems =
      works_up ? estimate_by_problems(instance, built.config, target) : std::vector<Estimate>(steps.size());

  Pace pace{uncut(instance, *built.config.variant)};
  double steady_seconds = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (rows[i] == 0) continue;
    Estimate estimate = by_problems[i];
    if (steps[i].splits) {
      const SampleArrays& arrays = restored_arrays(instance);
      Cut earlier = pace.cut;
      for (Stint& later : std::span(earlier.stints).subspan(i)) later.rows = 0;
      if (i > 0) stopwatch_.time_of(Plan(workbench_, instance, built, earlier), arrays.operands(), 1, 0);
      estimate = estimate_by_rows(arrays, built, i, rows[i], target, hopeless);
    }
    pace.cut.stints[i] = stint_for(steps[i], rows[i], estimate.seconds, target);
    pace.seconds += estimate.seconds;
    steady_seconds += estimate.steady ? estimate.seconds : 0;
    const double shortest_launch = estimate.seconds / static_cast<double>(steps[i].splits ? rows[i] : 1);
    if (is_guarded && shortest_launch > std::max(kWatchdogSeconds, max_launch)) {
      pace.refusal = refusal_of(steps[i], shortest_launch);
    }
    pace.steady = steady_seconds > hopeless;
    if (pace.steady || pace.refusal) break;
  }
  return pace;
}

Cut StepProber::cut(const Instance& instance, const BuiltConfig& built, double max_launch,
                    std::optional<double> known_seconds) {
  const std::vector<Step>& steps = built.config.variant->steps;
  Cut cut = uncut(instance, *built.config.variant);
  if (max_launch == 0 || std::ranges::none_of(steps, &Step::splits)) return cut;
  if (known_seconds) {
    const std::vector<std::int64_t> rows = rows_of_steps(Scope(built.config, instance, workbench_.info()));
    for (std::size_t i = 0; i < steps.size(); ++i) {
      cut.stints[i] = stint_for(steps[i], rows[i], *known_seconds, launch_target(max_launch));
    }
    return cut;
  }
  try {
    restored_arrays(instance);
  } catch (const std::exception& error) {
    log::warning(
        fmt::format("not splitting {}, as it cannot be timed: {}", instance.operation().label, describe(error)));
    return cut;
  }
  return probe(instance, built, max_launch, INFINITY).cut;
}

void StepProber::warm_up(const Instance& instance, const BuiltConfig& built) {
  // The later steps need the results of the first.
  const bool splits = built.config.variant->steps.front().splits;
  const Instance part = splits ? instance : instance.small_problem();
  time_step(restored_arrays(part), workbench_.build(built.config, part, Workbench::Binaries::uncached), 0,
            splits ? 1 : Stint::kAll, 1);
}

std::optional<Cut> cut_for_testing(const Scope& scope, Cut cut) {
  const std::vector<Step>& steps = scope.variant().steps;
  if (std::ranges::none_of(steps, &Step::split_is_claimed)) return std::nullopt;
  const std::vector<std::int64_t> rows = rows_of_steps(scope);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    std::int64_t& piece = cut.stints[i].rows_per_launch;
    if (steps[i].splits) piece = std::min(piece, ceil_div(rows[i], 3));
  }
  return cut;
}

}  // namespace clhone
