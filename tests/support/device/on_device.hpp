#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "src/device/device.hpp"
#include "tests/support/sandbox.hpp"

namespace clhone::test {

/// A sandbox with a context and an in-order queue on the default device.
class OnDevice : public Sandbox {
 protected:
  void SetUp() override;

  [[nodiscard]] cl::CommandQueue make_queue(cl_command_queue_properties properties = 0) const;
  [[nodiscard]] bool has_out_of_order_queues() const;

  Device device;
  cl::Context context;
  cl::CommandQueue queue;
};

/// The same under the test layer. It skips the test on a GPU, and where the loader did not take the layer.
class UnderLayer : public OnDevice {
 protected:
  void SetUp() override;

  /// How many lines of one kind the layer has logged.
  [[nodiscard]] std::size_t logged(std::string_view what) const;
};

cl::Buffer upload(const cl::Context& context, std::vector<float> values);
std::vector<float> download(const cl::CommandQueue& queue, const cl::Buffer& buffer);

}  // namespace clhone::test
