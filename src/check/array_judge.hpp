#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/check/judge.hpp"
#include "src/launch/sample_arrays.hpp"

namespace clhone {

/// Compares a single kernel's outputs with expected data, on the device. What the spec does not give, it must be told.
class ArrayJudge : public Judge {
 public:
  /// A config that stands in for a reference is held to more: none of its results may be NaN.
  enum class Trust { given, assumed };

  ArrayJudge(Workbench& workbench, cl::CommandQueue queue, const Instance& instance);

  [[nodiscard]] const std::shared_ptr<const SampleArrays>& arrays() const { return arrays_; }

  [[nodiscard]] const Operands& operands(Scalars /*scalars*/) const override { return arrays_->operands(); }
  [[nodiscard]] std::vector<cl::Buffer> outputs() const override;
  void restore(Scalars /*scalars*/) override { arrays_->restore(queue_); }
  void check_outputs(Scalars scalars) override;
  void check_inputs() override;

  /// After a run: the outputs that have no expected data in the spec, one after another. Throws Rejection for a write
  /// out of bounds, or results that can be no reference.
  [[nodiscard]] std::string results(Trust trust);
  /// Expects such results from now on.
  void expect(std::string_view results);

 private:
  using Array = SampleArrays::Array;
  struct Faults {
    cl_uint wrong = kNoFault;
    cl_uint outside = kNoFault;
    cl_uint loose_zero = kNoFault;
    cl_uint loose_other = kNoFault;
  };
  struct Expectation {  // NOLINT(bugprone-exception-escape): the bindings' assignments may throw.
    cl::Buffer data;
    double relative = -1;  ///< Negative for the same bits.
    double absolute = 0;
  };

  [[nodiscard]] const ArraySpec& spec_of(const Array& array) const;
  [[nodiscard]] bool is_told(const Array& array) const { return array.view->output && !spec_of(array).expected; }
  [[nodiscard]] double default_tolerance(const View& view, std::string_view data, double magnitude) const;
  void expect(const Array& array, std::string_view data);
  /// Throws Rejection for a write into the guards.
  Faults compare(const Array& array, const Expectation& expected);
  [[nodiscard]] std::string describe_fault(const Array& array, cl_uint position) const;

  Workbench& workbench_;
  cl::CommandQueue queue_;
  std::shared_ptr<const SampleArrays> arrays_;
  std::vector<std::shared_ptr<const Program>> programs_;  ///< For each array.
  std::vector<Expectation> expectations_;                 ///< Likewise.
  cl::Buffer faults_;
};

}  // namespace clhone
