#include "src/check/rotation.hpp"

#include <algorithm>

#include "src/support/numbers.hpp"

namespace clhone {
namespace {

// NVIDIA's driver reports 4 MB for a cache of 50 MB, so the reported size is not enough to go by.
constexpr std::int64_t kLeastRotatedBytes = 512 << 20;
constexpr std::int64_t kCachesRotated = 3;
// Leaves room for several workers.
constexpr std::int64_t kRotationsInMemory = 8;
// In elements. No two copies share a cache line.
constexpr std::int64_t kPitchGrain = 4 * kMaxAlignment;
constexpr std::int64_t kCacheLineBytes = 128;

std::int64_t pitch_of(const View& view) { return round_up(kMaxAlignment - 1 + view.span, kPitchGrain); }

/// Without the padding, which takes no room in a cache.
std::int64_t bytes_read(const View& view) {
  std::int64_t elements = 1;
  for (const View::Axis& axis : view.axes)
    elements = std::min(view.span, elements * (axis.stride == 0 ? 1 : axis.extent));
  return round_up(elements * view.type->bytes, kCacheLineBytes);
}

std::int64_t bytes_per_copy(const Instance& instance) {
  std::int64_t bytes = 0;
  for (const View& view : instance.views()) bytes += view.output ? 0 : pitch_of(view) * view.type->bytes;
  return bytes;
}

}  // namespace

std::int64_t Rotation::copies(const Instance& instance, const DeviceInfo& device) {
  if (!instance.operation().is_product) {
    fail("--cold moves a kernel through its inputs by offsets, and {} takes none", instance.operation().label);
  }
  const std::int64_t spare = device.global_memory - static_cast<std::int64_t>(instance.bytes());
  std::int64_t fitting = spare / kRotationsInMemory / std::max<std::int64_t>(bytes_per_copy(instance), 1);
  std::int64_t read = 0;
  for (const View& view : instance.views()) {
    if (view.output) continue;
    read += bytes_read(view);
    fitting = std::min(fitting, device.max_allocation / (pitch_of(view) * view.type->bytes));
  }
  if (read == 0 || fitting < 1) return 1;
  return std::min(fitting, ceil_div(std::max(kLeastRotatedBytes, kCachesRotated * device.global_cache), read));
}

double Rotation::bytes(const Instance& instance, const DeviceInfo& device) {
  const std::int64_t count = copies(instance, device);
  return count == 1 ? 0 : static_cast<double>(count * bytes_per_copy(instance));
}

Rotation::Rotation(const Workbench& workbench, const cl::CommandQueue& queue, const Instance& instance,
                   const Operands& originals)
    : copies_(copies(instance, workbench.info())) {
  for (std::size_t index = 0; copies_ > 1 && index < instance.views().size(); ++index) {
    const View& view = instance.views()[index];
    if (view.output) continue;
    const auto in_bytes = [&](std::int64_t elements) { return static_cast<std::size_t>(elements * view.type->bytes); };
    const std::int64_t pitch = pitch_of(view);
    const Input input{view.operand, cl::Buffer(workbench.context(), CL_MEM_READ_WRITE, in_bytes(copies_ * pitch)),
                      instance.typical_offset(index), pitch};
    const Operands::Buffer& original = originals.buffers.at(view.operand);
    queue.enqueueCopyBuffer(cl::Buffer(original.memory, true), input.memory, in_bytes(original.offset),
                            in_bytes(input.offset), in_bytes(view.span));
    for (std::int64_t made = 1; made < copies_; made *= 2) {
      queue.enqueueCopyBuffer(input.memory, input.memory, 0, in_bytes(made * pitch),
                              in_bytes(std::min(made, copies_ - made) * pitch));
    }
    inputs_.push_back(input);
  }
  queue.finish();
}

Operands Rotation::next(Operands operands) {
  for (const Input& input : inputs_)
    operands.buffers.at(input.operand) = {input.memory(), input.offset + turn_ * input.pitch};
  turn_ = (turn_ + 1) % copies_;
  return operands;
}

}  // namespace clhone
