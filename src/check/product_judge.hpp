#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "src/check/judge.hpp"
#include "src/check/reference.hpp"

namespace clhone {

/// Random data for a product, each buffer between guard regions, and the means to check a result on the device.
class ProductJudge : public Judge {
 public:
  /// The instance must outlive it.
  ProductJudge(Workbench& workbench, cl::CommandQueue queue, const Instance& instance, std::uint64_t seed);

  [[nodiscard]] const Operands& operands(Scalars scalars) const override { return scenario(scalars).operands; }
  [[nodiscard]] std::vector<cl::Buffer> outputs() const override { return {output().memory}; }
  /// The output becomes NaN where the scalars say that it is not read.
  void restore(Scalars scalars) override;
  void check_outputs(Scalars scalars) override;
  void check_inputs() override;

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

  [[nodiscard]] const Scenario& scenario(Scalars scalars) const { return scalars == Scalars::plain ? plain_ : scaled_; }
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

  Workbench& workbench_;
  cl::CommandQueue queue_;
  const Instance& instance_;
  std::vector<TestBuffer> buffers_;
  cl::Buffer faults_;
  Scenario plain_;
  Scenario scaled_;
};

}  // namespace clhone
