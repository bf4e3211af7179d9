#include "src/check/self_check.hpp"

#include <fmt/format.h>

#include "src/check/testbed.hpp"
#include "src/launch/prober.hpp"
#include "src/launch/rejection.hpp"
#include "src/support/os.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr std::string_view kPassed = "passed";
constexpr std::string_view kUnderWay = "under way in ";

void run_small_problem(Workbench& workbench, const Instance& small, const BuiltConfig& built, double max_launch) {
  const Plan plan(workbench, small, built, Prober(workbench).cut(small, built, max_launch, std::nullopt));
  Testbed testbed(workbench, workbench.make_queue(), small);
  ScratchPool scratch(workbench.context(), 0);
  testbed.check_all(
      [&](const Operands& operands) { plan.enqueue(operands, {.queue = testbed.queue()(), .scratch = &scratch}); });
}

}  // namespace

std::optional<std::string> self_check(Workbench& workbench, const Instance& instance, const Config& config,
                                      double max_launch) {
  const db::Setting& setting = workbench.info().setting;
  const Scope scope(config, instance, workbench.info());
  const Sizes sample = Slicer(instance, config, workbench.info()).ragged_sample();
  const std::string key = fmt::format("verdict\n{}\n{}\n{}\n{}\n{}", setting.device.name, setting.platform,
                                      setting.driver, config.variant->source_hash, scope.build_options());
  // A fault counts for every problem, and a pass only for those whose sample is the same.
  const std::string pass_key = fmt::format("{}\n{}", key, fmt::join(sample, " "));
  UserCache& cache = workbench.cache();
  if (auto verdict = cache.get(key)) {
    if (!verdict->starts_with(kUnderWay)) return verdict;
    if (!os::process_is_alive(parse_integer(verdict->substr(kUnderWay.size())).value_or(0))) {
      return "an earlier process died while it built or checked it";
    }
  }

  if (cache.get(pass_key) == kPassed) return std::nullopt;

  cache.put(key, fmt::format("{}{}", kUnderWay, os::process_id()));
  try {
    run_small_problem(workbench, instance.resized(sample),
                      workbench.build(config, instance, Workbench::Binaries::cached), max_launch);
  } catch (const Rejection& rejection) {
    const std::string verdict = fmt::format("its self-check failed: {}", rejection.what());
    // A compiler may only have been short of memory.
    rejection.outcome() == db::Outcome::build_failed ? cache.remove(key) : cache.put(key, verdict);
    return verdict;
  } catch (const std::exception& error) {
    // The driver may only have been short of memory.
    cache.remove(key);
    return "its self-check could not run: " + describe(error);
  }
  cache.remove(key);
  cache.put(pass_key, kPassed);
  return std::nullopt;
}

}  // namespace clhone
