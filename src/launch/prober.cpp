#include "src/launch/prober.hpp"

#include <algorithm>
#include <cmath>

#include "src/support/numbers.hpp"

namespace clhone {
namespace {

// Slices aim at this share of the limit, as other work and cold caches make launches slower than the probe.
constexpr double kShareOfLimit = 0.5;
// A part that takes this long gives a steady rate.
constexpr double kSteadySeconds = 4e-3;
constexpr double kMaxGrowth = 8;
constexpr double kMaxPartBytes = 128 << 20;
// No device takes longer than this for a unit of Slicer::cost with a config that could win.
constexpr double kSlowestUnitSeconds = 20e-9;
// A stored time is for packed buffers, and other strides may be this much slower.
constexpr double kWorstStridePenalty = 4;
// Room around each buffer, so that a faulty candidate's near misses harm nothing before its check finds them.
constexpr std::int64_t kMargin = 4096;

double target_for(double max_launch) { return max_launch > 0 ? max_launch * kShareOfLimit : INFINITY; }

}  // namespace

std::optional<double> profiled_seconds(const cl::Event& event) {
  const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  if (end <= start) return std::nullopt;
  return static_cast<double>(end - start) * 1e-9;
}

Cut Prober::completed(const Instance& instance, const BuiltConfig& built, double max_launch, const Sizes& slice) {
  Cut whole{slice, instance.sizes()};
  if (built.fallback) {
    if (const std::tuple now(built.fallback->program, instance.sizes(), max_launch); now != fallback_case_) {
      fallback_slice_ = cut(instance, *built.fallback, max_launch, std::nullopt).slice;
      fallback_case_ = now;
    }
    whole.fallback_slice = fallback_slice_;
  }
  const auto scratch_of = [&](const Sizes& sizes) {
    return Plan(workbench_, instance, built, {sizes, whole.fallback_slice}).scratch_bytes();
  };
  // A fallback leaves half of the cap to the variant that it stands in for.
  const std::int64_t cap = workbench_.scratch().cap_bytes() / (built.takes_flag && !built.fallback ? 2 : 1);
  whole.slice = Slicer(instance, built.config, workbench_.info()).within(cap, slice, scratch_of);
  return whole;
}

Operands Prober::operands_for(const Instance& part) {
  if (queue_() == nullptr) queue_ = workbench_.make_queue(CL_QUEUE_PROFILING_ENABLE);
  Operands operands = Operands::with_default_scalars(part);
  for (std::size_t i = 0; i < part.views().size(); ++i) {
    const View& view = part.views()[i];
    if (const std::int64_t bytes = (view.span + 2 * kMargin) * view.type->bytes; bytes > bytes_.at(i)) {
      buffers_.at(i) = cl::Buffer(workbench_.context(), CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes));
      bytes_.at(i) = bytes;
      queue_.enqueueFillBuffer(buffers_.at(i), cl_uchar{0}, 0, static_cast<std::size_t>(bytes));
    }
    operands.buffers.at(view.operand) = {buffers_.at(i)(), kMargin + part.typical_offset(i)};
  }
  queue_.finish();
  return operands;
}

double Prober::time_of(const Instance& part, const BuiltConfig& built, int runs, double enough) {
  const Operands operands = operands_for(part);
  const Plan plan(workbench_, part, built, {part.sizes(), part.sizes()});
  double shortest = INFINITY;
  for (int run = 0; run < runs && !(shortest < enough); ++run) {
    std::vector<cl::Event> launches;
    const double start = now();
    plan.enqueue(operands, {.queue = queue_(), .launches = &launches, .scratch = &scratch_});
    queue_.finish();
    const double on_host = now() - start;
    // The device's clock leaves out the wait behind the application's other work.
    double on_device = 0;
    for (const cl::Event& launch : launches) on_device += profiled_seconds(launch).value_or(INFINITY);
    shortest = std::min({shortest, on_host, launches.empty() ? on_host : on_device});
  }
  return shortest;
}

void Prober::warm_up(const Instance& instance, const BuiltConfig& built) {
  time_of(instance.resized(Slicer(instance, built.config, workbench_.info()).smallest()), built, 1, 0);
}

Pace Prober::probe(const Instance& instance, const BuiltConfig& built, double max_launch) {
  const Slicer slicer(instance, built.config, workbench_.info());
  const double whole_cost = slicer.cost(instance.sizes());
  const double goal = std::min(kSteadySeconds, target_for(max_launch) / 2);
  const double byte_cap = std::min(kMaxPartBytes, static_cast<double>(workbench_.info().max_allocation) / 2);

  Sizes sizes = slicer.smallest();
  double seconds = time_of(instance.resized(sizes), built, 3, 0);
  // No slice can be much quicker than the smallest, so aiming lower would only multiply the launches.
  const double target = std::max(target_for(max_launch), 2 * seconds);
  const auto estimate = [&] { return seconds * whole_cost / slicer.cost(sizes); };
  // A small part runs in the cache, so its word is taken only with a wide margin.
  while (seconds < goal / 2 && estimate() > std::min(target, 1.0) / 8) {
    const double cost_cap = slicer.cost(sizes) * std::min(kMaxGrowth, goal / seconds);
    Sizes next = sizes;
    for (auto larger = slicer.doubled(next); larger; larger = slicer.doubled(next)) {
      if (instance.resized(*larger).bytes() > byte_cap || (next != sizes && slicer.cost(*larger) > cost_cap)) break;
      next = *larger;
    }
    if (next == sizes) break;
    sizes = next;
    seconds = time_of(instance.resized(sizes), built, 3, goal / 2);
  }
  return {completed(instance, built, max_launch, slicer.slice(target / seconds * slicer.cost(sizes))), estimate(),
          seconds >= kSteadySeconds / 4};
}

Cut Prober::cut(const Instance& instance, const BuiltConfig& built, double max_launch,
                std::optional<double> known_seconds) {
  const Slicer slicer(instance, built.config, workbench_.info());
  const double at_worst = known_seconds ? *known_seconds * kWorstStridePenalty * kShareOfLimit
                                        : slicer.cost(instance.sizes()) * kSlowestUnitSeconds;
  if (at_worst <= target_for(max_launch)) return completed(instance, built, max_launch, slicer.slice(INFINITY));
  return probe(instance, built, max_launch).cut;
}

}  // namespace clhone
