#include "src/launch/prober.hpp"

#include <algorithm>
#include <cmath>

#include "src/support/numbers.hpp"

namespace clhone {
namespace {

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

}  // namespace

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
  const cl::CommandQueue& queue = stopwatch_.queue();
  Operands operands = Operands::with_default_scalars(part);
  for (std::size_t i = 0; i < part.views().size(); ++i) {
    const View& view = part.views()[i];
    if (const std::int64_t bytes = (view.span + 2 * kMargin) * view.type->bytes; bytes > bytes_.at(i)) {
      buffers_.at(i) = cl::Buffer(workbench_.context(), CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes));
      bytes_.at(i) = bytes;
      queue.enqueueFillBuffer(buffers_.at(i), cl_uchar{0}, 0, static_cast<std::size_t>(bytes));
    }
    operands.buffers.at(view.operand) = {buffers_.at(i)(), kMargin + part.typical_offset(i)};
  }
  queue.finish();
  return operands;
}

double Prober::time_of(const Instance& part, const BuiltConfig& built, int runs, double enough) {
  const Operands operands = operands_for(part);
  const Plan plan(workbench_, part, built, {part.sizes(), part.sizes()});
  return stopwatch_.time_of(plan, operands, runs, enough);
}

void Prober::warm_up(const Instance& instance, const BuiltConfig& built) {
  if (!instance.operation().is_product) return steps_.warm_up(instance, built);
  time_of(instance.resized(Slicer(instance, built.config, workbench_.info()).smallest()), built, 1, 0);
}

Pace Prober::probe(const Instance& instance, const BuiltConfig& built, double max_launch, double hopeless) {
  if (!instance.operation().is_product) return steps_.probe(instance, built, max_launch, hopeless);
  const Slicer slicer(instance, built.config, workbench_.info());
  const double whole_cost = slicer.cost(instance.sizes());
  const double goal = std::min(kSteadySeconds, launch_target(max_launch) / 2);
  const double byte_cap = std::min(kMaxPartBytes, static_cast<double>(workbench_.info().max_allocation) / 2);

  Sizes sizes = slicer.smallest();
  double seconds = time_of(instance.resized(sizes), built, 3, 0);
  // No slice can be much quicker than the smallest, so aiming lower would only multiply the launches.
  const double target = std::max(launch_target(max_launch), 2 * seconds);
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
  if (!instance.operation().is_product) return steps_.cut(instance, built, max_launch, known_seconds);
  const Slicer slicer(instance, built.config, workbench_.info());
  const double at_worst = known_seconds ? launch_target(*known_seconds * kWorstStridePenalty)
                                        : slicer.cost(instance.sizes()) * kSlowestUnitSeconds;
  if (at_worst <= launch_target(max_launch)) return completed(instance, built, max_launch, slicer.slice(INFINITY));
  return probe(instance, built, max_launch).cut;
}

}  // namespace clhone
