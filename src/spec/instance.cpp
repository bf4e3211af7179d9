#include "src/spec/instance.hpp"

#include <algorithm>
#include <numeric>

#include "src/support/fail.hpp"
#include "src/support/numbers.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr double kMaxSpan = 0x1p58;

/// False where two elements may share an address.
bool is_disjoint(std::vector<View::Axis> axes) {
  std::ranges::sort(axes, {}, &View::Axis::stride);
  std::int64_t span = 1;
  for (const View::Axis& axis : axes) {
    if (axis.extent > 1 && axis.stride < span) return false;
    span += (axis.extent - 1) * axis.stride;
  }
  return true;
}

}  // namespace

Instance::Instance(const Problem& problem) : problem_(problem) {
  const Operation& spec = operation();
  for (std::size_t size = 0; size < spec.size_count; ++size) {
    const std::int64_t value = problem.values[size];
    if (value < 0 || value > kMaxSize) fail("{} is {}, but must be from 0 to {}", spec.names[size], value, kMaxSize);
  }
  std::vector<std::size_t> operands(spec.buffers.size());
  std::iota(operands.begin(), operands.end(), 0);
  if (spec.mirror && std::exchange(problem_.values[spec.mirror->trait], 0) != 0) {
    for (const auto& [a, b] : spec.mirror->swapped_values) std::swap(problem_.values[a], problem_.values[b]);
    for (const auto& [a, b] : spec.mirror->swapped_buffers) std::swap(operands[a], operands[b]);
  }
  for (std::size_t buffer = 0; buffer < operands.size(); ++buffer)
    views_.push_back(make_view(buffer, operands[buffer]));
}

View Instance::make_view(std::size_t buffer, std::size_t operand) {
  const std::vector<std::string>& names = operation().names;
  const BufferSpec& spec = operation().buffers[buffer];
  const BufferSpec& callers = operation().buffers[operand];
  const std::vector<Value> known = values();
  const Value axes = spec.axes.evaluate(known);
  if (axes.as_list().size() != spec.stride_count + 1) {
    fail("{}: {} needs one stride for each axis after its first", spec.axes.origin(), spec.name);
  }

  View view{&element_type(spec.type.evaluate(known).as_string()), {}, 1, operand, spec.output};
  std::int64_t& alignment = problem_.values[spec.alignment];
  for (const Value& axis : axes.as_list()) {
    const auto size = static_cast<std::size_t>(std::ranges::find(names, axis.as_string()) - names.begin());
    if (size >= operation().size_count) fail("{}: '{}' is not a size", spec.axes.origin(), axis.as_string());
    const std::int64_t extent = problem_.values[size];
    if (view.axes.empty()) {
      view.axes.push_back({size, extent, 1});
      view.span = std::max<std::int64_t>(extent, 1);
      continue;
    }
    const std::size_t index = view.axes.size() - 1;
    const std::string& name = names[callers.first_stride + index];
    std::int64_t& stride = problem_.values[spec.first_stride + index];
    const View::Axis& inner = view.axes.back();
    if (stride == kPacked) stride = std::max<std::int64_t>(inner.extent, 1) * inner.stride;
    if (index == 0 && stride < view.span) {
      fail("{} is {}, but the leading dimension of {} must be at least {}", name, stride, callers.name, view.span);
    }
    if (stride < 0) fail("{} is {}, but must not be negative", name, stride);
    if (static_cast<double>(extent) * static_cast<double>(stride) > kMaxSpan) {
      fail("{} is too large for any device: it has {} steps of {} elements", callers.name, extent, stride);
    }
    view.axes.push_back({size, extent, stride});
    view.span += std::max<std::int64_t>(extent - 1, 0) * stride;
    if (extent > 1) alignment = std::min(alignment, alignment_of(stride));
    const bool is_empty = std::ranges::count(view.axes, 0, &View::Axis::extent) != 0;
    if (view.output && !is_empty && !is_disjoint(view.axes)) {
      fail("{} is {}, which makes parts of the output {} overlap", name, stride, callers.name);
    }
  }
  if (std::ranges::count(view.axes, 0, &View::Axis::extent) != 0) view.span = 0;
  return view;
}

const View& Instance::output() const { return *std::ranges::find(views_, true, &View::output); }

Sizes Instance::sizes() const {
  Sizes result;
  result.fill(1);
  std::copy_n(problem_.values.begin(), operation().size_count, result.begin());
  return result;
}

std::vector<Value> Instance::values() const {
  const Operation& spec = operation();
  std::vector<Value> result(problem_.values.begin(),
                            problem_.values.begin() + static_cast<std::ptrdiff_t>(spec.value_count));
  for (std::size_t trait = 0; trait < spec.traits.size(); ++trait) {
    Value& value = result[spec.size_count + trait];
    value = spec.traits[trait].values.at(static_cast<std::size_t>(value.as_int()));
  }
  return result;
}

const ElementType& Instance::scalar_type(std::size_t scalar) const {
  return element_type(operation().scalars[scalar].type.evaluate(values()).as_string());
}

std::optional<double> Instance::flops() const {
  if (!operation().flops) return std::nullopt;
  return operation().flops->evaluate(values()).as_float();
}

db::ProblemKey Instance::key() const {
  const Operation& spec = operation();
  const std::vector<Value> known = values();
  db::ProblemKey key{spec.name, {}, {}};
  std::vector<std::string> traits;
  for (std::size_t i = 0; i < spec.size_count + spec.traits.size(); ++i) {
    if (!spec.is_trait(i)) {
      key.sizes.push_back({spec.names[i], known[i].as_int()});
    } else if (!spec.mirror || spec.mirror->trait != i) {
      traits.push_back(spec.names[i] + '=' + known[i].as_string());
    }
  }
  key.traits = fmt::format("{}", fmt::join(traits, ","));
  return key;
}

std::int64_t Instance::grain(std::size_t size) const {
  const bool contiguous = std::ranges::any_of(views_, [&](const View& view) { return view.axes.front().size == size; });
  return contiguous ? kMaxAlignment : 1;
}

Instance Instance::resized(const Sizes& sizes) const {
  Problem problem = problem_;
  std::copy_n(sizes.begin(), operation().size_count, problem.values.begin());
  for (std::size_t buffer = 0; buffer < views_.size(); ++buffer) {
    const std::vector<View::Axis>& axes = views_[buffer].axes;
    std::int64_t stride = 1;
    for (std::size_t axis = 1; axis < axes.size(); ++axis) {
      const std::int64_t least = std::max<std::int64_t>(sizes[axes[axis - 1].size], 1) * stride;
      stride = least + ((axes[axis].stride - least) & (kMaxAlignment - 1));
      problem.values[operation().buffers[buffer].first_stride + axis - 1] = stride;
    }
  }
  return Instance(problem);
}

std::int64_t Instance::typical_offset(std::size_t buffer) const {
  return problem_.values[operation().buffers[buffer].alignment] % kMaxAlignment;
}

double Instance::bytes() const {
  double total = 0;
  for (const View& view : views_) total += static_cast<double>(view.span * view.type->bytes);
  return total;
}

void Instance::require_room_on(const DeviceInfo& device) const {
  for (const View& view : views_) {
    if (view.span * view.type->bytes <= device.max_allocation) continue;
    fail("the problem is too large for {}: {} takes {}, and one buffer may hold {}", device.model().name,
         operation().buffers[view.operand].name, format_bytes(static_cast<double>(view.span * view.type->bytes)),
         format_bytes(static_cast<double>(device.max_allocation)));
  }
  if (bytes() > static_cast<double>(device.global_memory)) {
    fail("the problem is too large for {}: its buffers take {}, and the device has {}", device.model().name,
         format_bytes(bytes()), format_bytes(static_cast<double>(device.global_memory)));
  }
}

}  // namespace clhone
