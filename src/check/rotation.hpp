#pragma once

#include <cstdint>
#include <vector>

#include "src/launch/operands.hpp"
#include "src/launch/workbench.hpp"

namespace clhone {

/// So many copies of a problem's inputs that each has left the device's cache before its turn comes again. The
/// copies of an input lie in one buffer, each aligned as the original is.
class Rotation {
 public:
  /// As far as the device's memory allows; 1 where the inputs are large enough by themselves.
  static std::int64_t copies(const Instance& instance, const DeviceInfo& device);
  /// Of all copies together.
  static double bytes(const Instance& instance, const DeviceInfo& device);

  Rotation(const Workbench& workbench, const cl::CommandQueue& queue, const Instance& instance,
           const Operands& originals);

  /// The same operands, with the inputs whose turn it is.
  [[nodiscard]] Operands next(Operands operands);

 private:
  struct Input {
    std::size_t operand;
    cl::Buffer memory;
    // In elements.
    std::int64_t offset;
    std::int64_t pitch;
  };

  std::int64_t copies_;
  std::int64_t turn_ = 0;
  std::vector<Input> inputs_;
};

}  // namespace clhone
