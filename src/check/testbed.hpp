#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "src/check/reference.hpp"
#include "src/check/rotation.hpp"
#include "src/launch/operands.hpp"
#include "src/launch/workbench.hpp"

namespace clhone {

/// Device buffers of random data for one problem, each between guard regions, and the means to check a result
/// there without reading it back.
class Testbed {
 public:
  /// Enqueues the computation under test on the testbed's queue.
  using Run = std::function<void(const Operands&)>;

  /// Throws Error where the device has no room for the problem.
  Testbed(Workbench& workbench, cl::CommandQueue queue, const Instance& instance, std::uint64_t seed = 1);
  Testbed(const Testbed&) = delete;
  Testbed& operator=(const Testbed&) = delete;

  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  /// With the operation's default scalars.
  [[nodiscard]] const Operands& operands() const { return plain_.operands; }
  [[nodiscard]] const Instance& instance() const { return instance_; }

  /// From now on `next_operands` moves through copies of the inputs, and each check also runs on one of those.
  void make_cold() { rotation_.emplace(workbench_, queue_, instance_, operands()); }
  /// For a call that is timed.
  [[nodiscard]] Operands next_operands() { return rotation_ ? rotation_->next(operands()) : operands(); }

  // Each check restores the output, runs once, and returns the seconds that the run took. It throws Rejection for a
  // wrong element or a write beside the output.

  /// With the default scalars, over an output of NaN where they say that it is not read.
  double check_plain(const Run& run) { return check(plain_, run); }
  /// With scalars that scale both the sum and the earlier output.
  double check_scaled(const Run& run) { return check(scaled_, run); }
  /// Throws Rejection where an input or its guard regions have been written.
  void check_inputs();
  void check_all(const Run& run);

  /// A hash of the output's bits.
  [[nodiscard]] std::string output_digest() const;

 private:
  struct Scenario {  // NOLINT(bugprone-exception-escape): the bindings' assignments may throw.
    Operands operands;
    bool reads_output = false;
    cl::Buffer low;
    cl::Buffer high;
  };
  struct TestBuffer {
    const View* view;
    cl::Buffer memory;
    cl::Buffer pattern;
    // These count parts, of which a complex element has two.
    std::int64_t length;
    std::int64_t offset;
    cl_long4 extent;
    cl_long4 stride;
    cl_long4 period;
    std::shared_ptr<const Program> program;
  };

  void fill_inputs();
  [[nodiscard]] const TestBuffer& output() const;
  TestBuffer make_buffer(std::size_t index, const Reference& reference);
  Scenario make_scenario(const Reference& reference, std::optional<std::complex<double>> scales_sum,
                         std::optional<std::complex<double>> scales_output);
  [[nodiscard]] cl::Buffer upload(const Reference::Pattern& pattern) const;
  void launch(const char* name, const TestBuffer& buffer, const std::vector<cl::Buffer>& more);
  void compare(const TestBuffer& buffer, const cl::Buffer& low, const cl::Buffer& high);
  [[nodiscard]] std::string describe_element(const TestBuffer& buffer, std::int64_t position, const cl::Buffer& low,
                                             const cl::Buffer& high) const;
  double check(const Scenario& scenario, const Run& run);
  double check_with(const Operands& operands, const Scenario& scenario, const Run& run);

  Workbench& workbench_;
  cl::CommandQueue queue_;
  const Instance instance_;
  std::int64_t run_length_;
  std::vector<TestBuffer> buffers_;
  cl::Buffer faults_;
  Scenario plain_;
  Scenario scaled_;
  std::optional<Rotation> rotation_;
};

}  // namespace clhone
