#include "src/launch/sample_arrays.hpp"

#include <algorithm>

#include "src/spec/contents.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

// A tile that overhangs the last rows of a matrix reaches far past its end.
constexpr std::int64_t kLeastGuardBytes = 64 << 10;
constexpr std::int64_t kMostGuardBytes = 4 << 20;
// A multiple of what any device asks of a sub-buffer's start.
constexpr std::int64_t kGuardGrain = 4096;

void fill_with_poison(const cl::CommandQueue& queue, const SampleArrays::Array& array, std::size_t first,
                      std::size_t bytes) {
  if (bytes == 0) return;
  const ElementType& type = *array.view->type;
  check_status(clEnqueueFillBuffer(queue(), array.guarded(), &type.poison, static_cast<std::size_t>(type.part_bytes()),
                                   first, bytes, 0, nullptr, nullptr),
               "clEnqueueFillBuffer");
}

}  // namespace

SampleArrays::SampleArrays(const Workbench& workbench, Instance instance)
    : instance_(std::move(instance)), operands_(Operands::with_default_scalars(instance_)) {
  instance_.operation().require_source();
  instance_.require_room_on(workbench.info());
  for (const View& view : instance_.views()) {
    const std::int64_t bytes = view.span * view.type->bytes;
    const std::int64_t guard = std::min(std::clamp(bytes / 4, kLeastGuardBytes, kMostGuardBytes),
                                        (workbench.info().max_allocation - bytes) / 2);
    Array array{&view, static_cast<std::size_t>(guard / kGuardGrain * kGuardGrain), static_cast<std::size_t>(bytes)};
    array.guarded = cl::Buffer(workbench.context(), CL_MEM_READ_WRITE, array.bytes + 2 * array.guard_bytes);
    const cl_buffer_region region{array.guard_bytes, array.bytes};
    array.passed = array.guarded.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    if (const std::optional<Contents>& initial = instance_.operation().buffers[view.operand].array->initial) {
      std::string data = bytes_of(*initial, instance_, view);
      if (!initial->file.empty()) file_digests_ += hash_of(data);
      array.initial =
          cl::Buffer(workbench.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, data.size(), data.data());
    }
    operands_.buffers.at(view.operand).memory = array.passed();
    arrays_.push_back(array);
  }
}

void SampleArrays::restore(const cl::CommandQueue& queue) const {
  for (const Array& array : arrays_) {
    const bool has_data = array.initial() != nullptr;
    fill_with_poison(queue, array, 0, array.guard_bytes + (has_data ? 0 : array.bytes));
    if (has_data) queue.enqueueCopyBuffer(array.initial, array.guarded, 0, array.guard_bytes, array.bytes);
    fill_with_poison(queue, array, array.guard_bytes + array.bytes, array.guard_bytes);
  }
  queue.finish();
}

}  // namespace clhone
