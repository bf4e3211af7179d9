#include "src/spec/pruning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace clhone {
namespace {

using Reason = Objection::Reason;

std::optional<Objection> objection_to_step(const Step& step, const Scope& scope) {
  const DeviceInfo& device = scope.device();
  std::optional<Objection> along_axis;
  std::int64_t items = 1;
  for (std::size_t axis = 0; axis < step.local.size(); ++axis) {
    constexpr std::int64_t beyond_any_device = 1 << 20;
    const std::int64_t extent = std::min(scope.integer(step.local[axis], 1), beyond_any_device);
    items *= extent;
    if (extent > device.max_work_items.at(axis)) {
      along_axis = {Reason::work_group_axis, nullptr, extent, device.max_work_items.at(axis)};
    }
  }
  if (items > device.max_work_group) return Objection{Reason::work_group_size, nullptr, items, device.max_work_group};
  return along_axis;
}

}  // namespace

std::optional<Objection> find_objection(const Scope& scope) {
  const Variant& variant = scope.variant();
  const DeviceInfo& device = scope.device();
  for (const Expression& constraint : variant.constraints) {
    if (!scope(constraint).truthy()) return Objection{Reason::constraint, &constraint};
  }
  std::int64_t passed = 0;
  for (const Step& step : variant.steps) {
    const bool takes_local = std::ranges::count(step.arguments, Argument::Kind::local, &Argument::kind) != 0;
    if (takes_local && scope(step.when).truthy()) passed = std::max(passed, scope.local_bytes_of(step));
  }
  const std::int64_t declared = scope.integer(variant.local_bytes, 0);
  if (const std::int64_t bytes = std::min(declared, INT64_MAX - passed) + passed; bytes > scope.local_memory_limit()) {
    return Objection{Reason::local_memory, nullptr, bytes, scope.local_memory_limit()};
  }
  for (const Step& step : variant.steps) {
    if (!scope(step.when).truthy()) continue;
    if (const auto objection = objection_to_step(step, scope)) return objection;
  }
  for (const Scratch& scratch : variant.scratch) {
    if (const std::int64_t bytes = scope.bytes_of(scratch); bytes > device.max_allocation) {
      return Objection{Reason::allocation, nullptr, bytes, device.max_allocation};
    }
  }
  return std::nullopt;
}

std::string_view name_of(Reason reason) {
  constexpr std::array names{"constraint", "local_memory", "work_group_size", "work_group_axis", "allocation"};
  return names.at(static_cast<std::size_t>(reason));
}

std::string describe(const Objection& objection) {
  if (objection.reason == Reason::constraint) {
    return fmt::format("it breaks the constraint '{}'", objection.constraint->text());
  }
  constexpr std::array units{"", "bytes of local memory", "work-items in a group", "work-items along one axis",
                             "bytes of scratch in one buffer"};
  return fmt::format("it needs {} {}, and the device allows {}", objection.needed,
                     units.at(static_cast<std::size_t>(objection.reason)), objection.limit);
}

}  // namespace clhone
