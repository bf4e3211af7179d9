#include "tests/support/device/on_device.hpp"

#include <dlfcn.h>

#include "src/support/os.hpp"
#include "tests/support/layer_log.hpp"
#include "tests/support/paths.hpp"

namespace clhone::test {

void OnDevice::SetUp() {
  const DeviceList devices = list_devices();
  device = devices.usable[choose_device(devices, os::environment("CLHONE_DEVICE").value_or(""))];
  // NVIDIA's driver takes long to make a context, so the tests of a process share one, which is never released.
  static const auto* const of_gpu = device.info.model().vendor != "nvidia" ? nullptr : new cl::Context(device.handle);
  context = of_gpu != nullptr ? *of_gpu : cl::Context(device.handle);
  queue = make_queue();
}

cl::CommandQueue OnDevice::make_queue(cl_command_queue_properties properties) const {
  return {context, device.handle, properties};
}

bool OnDevice::has_out_of_order_queues() const {
  return (device.handle.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

void UnderLayer::SetUp() {
  use_layer();
  OnDevice::SetUp();
  if (!device.info.is_cpu()) GTEST_SKIP() << "the layer is meant for a CPU device";
  if (dlopen(layer_path().c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr) {
    GTEST_SKIP() << "the OpenCL loader has no layers, or an earlier test in this process started it";
  }
}

std::size_t UnderLayer::logged(std::string_view what) const { return read_layer_log(layer_log(), what).size(); }

cl::Buffer upload(const cl::Context& context, std::vector<float> values) {
  return {context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data()};
}

std::vector<float> download(const cl::CommandQueue& queue, const cl::Buffer& buffer) {
  std::vector<float> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(float));
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data());
  return values;
}

}  // namespace clhone::test
