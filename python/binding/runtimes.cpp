#include "python/binding/runtimes.hpp"

#include <algorithm>

#include "src/device/opencl.hpp"
#include "src/support/fail.hpp"
#include "src/support/forks.hpp"

namespace clhone::python {
namespace {

template <typename Handle>
Handle handle_of(cl_command_queue queue, cl_command_queue_info name) {
  Handle handle = nullptr;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the result is a pointer.
  if (clGetCommandQueueInfo(queue, name, sizeof handle, &handle, nullptr) != CL_SUCCESS) fail("the queue is not valid");
  return handle;
}

}  // namespace

std::shared_ptr<HostRuntime> Runtimes::for_host() {
  claim_opencl();
  const std::scoped_lock lock(mutex_);
  if (!host_) host_ = std::make_shared<HostRuntime>(options_);
  return host_;
}

std::shared_ptr<Runtime> Runtimes::for_queue(cl_command_queue queue) {
  claim_opencl();
  const auto context = handle_of<cl_context>(queue, CL_QUEUE_CONTEXT);
  const auto device = handle_of<cl_device_id>(queue, CL_QUEUE_DEVICE);
  const std::scoped_lock lock(mutex_);
  const auto kept = std::ranges::find_if(
      on_devices_, [&](const OnDevice& other) { return other.context == context && other.device == device; });
  if (kept != on_devices_.end()) {
    on_devices_.splice(on_devices_.begin(), on_devices_, kept);
  } else {
    on_devices_.push_front({context, device, std::make_shared<Runtime>(context, device, options_.runtime)});
    if (on_devices_.size() > kKeptContexts) on_devices_.pop_back();
  }
  return on_devices_.front().runtime;
}

void Runtimes::forget() {
  const std::scoped_lock lock(mutex_);
  host_.reset();
  on_devices_.clear();
}

}  // namespace clhone::python
