#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "src/check/array_judge.hpp"
#include "src/check/rotation.hpp"
#include "src/launch/plan.hpp"

namespace clhone {

/// Device buffers of test data for one problem, and checked runs on them.
class Testbed {
 public:
  /// Enqueues the computation under test on the testbed's queue.
  using Run = std::function<void(const Operands&)>;

  /// Throws Error where the device has no room for the problem. A single kernel's testbed may have to consult a
  /// reference before any check; see reference_run.hpp.
  Testbed(Workbench& workbench, cl::CommandQueue queue, Instance instance, std::uint64_t seed = 1);
  Testbed(const Testbed&) = delete;
  Testbed& operator=(const Testbed&) = delete;

  [[nodiscard]] Workbench& workbench() const { return workbench_; }
  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  /// With the operation's default scalars.
  [[nodiscard]] const Operands& operands() const { return judge_->operands(Judge::Scalars::plain); }
  [[nodiscard]] const Instance& instance() const { return instance_; }
  // Both are null for a product.
  [[nodiscard]] ArrayJudge* array_judge() const { return array_judge_; }
  [[nodiscard]] std::shared_ptr<const SampleArrays> arrays() const {
    return array_judge_ != nullptr ? array_judge_->arrays() : nullptr;
  }

  /// On the testbed's queue and scratch. A single kernel's scratch is poisoned before each check, and guarded.
  [[nodiscard]] Submission submission() { return {.queue = queue_(), .scratch = &scratch_}; }
  /// The plan must outlive it.
  [[nodiscard]] Run run_of(const Plan& plan) {
    return [this, &plan](const Operands& operands) { plan.enqueue(operands, submission()); };
  }
  /// Restores the outputs, runs once, and returns the seconds that took. Throws Rejection for a write beside scratch.
  double run_afresh(const Operands& operands, Judge::Scalars scalars, const Run& run);

  /// From now on `next_operands` moves through copies of the inputs, and each check also runs on one of those.
  void make_cold() { rotation_.emplace(workbench_, queue_, instance_, operands()); }
  /// For a call that is timed.
  [[nodiscard]] Operands next_operands() { return rotation_ ? rotation_->next(operands()) : operands(); }

  // Each check restores the outputs, runs once, and returns the seconds that the run took. It throws Rejection for a
  // wrong element or a write beside an output.

  /// With the default scalars, over an output of NaN where they say that it is not read.
  double check_plain(const Run& run) { return check(Judge::Scalars::plain, run); }
  /// For a product, with scalars that scale both the sum and the earlier output.
  double check_scaled(const Run& run) { return check(Judge::Scalars::scaled, run); }
  /// Throws Rejection where an input or its guard regions have been written.
  void check_inputs() { judge_->check_inputs(); }
  void check_all(const Run& run);

  /// A hash of the outputs' bits.
  [[nodiscard]] std::string output_digest() const;

 private:
  double check(Judge::Scalars scalars, const Run& run);
  double check_with(const Operands& operands, Judge::Scalars scalars, const Run& run);

  Workbench& workbench_;
  cl::CommandQueue queue_;
  const Instance instance_;
  ScratchPool scratch_;
  std::unique_ptr<Judge> judge_;
  ArrayJudge* array_judge_ = nullptr;
  std::optional<Rotation> rotation_;
};

}  // namespace clhone
