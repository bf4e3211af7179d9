#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/launch/operands.hpp"
#include "src/launch/workbench.hpp"

namespace clhone {

/// A single kernel's buffers on the device, with the test data that its spec gives. Each lies between guard regions of
/// poison, so that a near miss harms nothing and can be found.
class SampleArrays {
 public:
  struct Array {  // NOLINT(bugprone-exception-escape): the bindings' assignments may throw.
    const View* view;
    std::size_t guard_bytes;  ///< On each side.
    std::size_t bytes;
    cl::Buffer guarded;
    cl::Buffer passed;   ///< The part between the guards.
    cl::Buffer initial;  ///< None for an output that starts as poison.
  };

  /// Throws Error where the device has no room, or the data cannot be had.
  SampleArrays(const Workbench& workbench, Instance instance);
  SampleArrays(const SampleArrays&) = delete;
  SampleArrays& operator=(const SampleArrays&) = delete;

  [[nodiscard]] const Instance& instance() const { return instance_; }
  [[nodiscard]] const std::vector<Array>& arrays() const { return arrays_; }
  [[nodiscard]] const Operands& operands() const { return operands_; }
  /// Of the data that came from files, which no source hash covers.
  [[nodiscard]] const std::string& file_digests() const { return file_digests_; }

  /// Puts the test data and the guards in place, and waits for that.
  void restore(const cl::CommandQueue& queue) const;

 private:
  Instance instance_;
  std::vector<Array> arrays_;
  Operands operands_;
  std::string file_digests_;
};

}  // namespace clhone
