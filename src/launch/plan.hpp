#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/launch/operands.hpp"
#include "src/launch/pass.hpp"
#include "src/launch/workbench.hpp"
#include "src/spec/instance.hpp"

namespace clhone {

/// Where and when a call runs.
struct Submission {
  cl_command_queue queue = nullptr;
  std::span<const cl_event> wait_for{};
  cl_event* done = nullptr;
  std::vector<cl::Event>* launches = nullptr;  ///< Receives the event of each kernel launch.
  /// In place of the workbench's, for work that is waited for: that may not queue behind the application's calls.
  ScratchPool* scratch = nullptr;
};

/// The extents of the slices that a problem is cut into, with a shorter one at the end of each size.
struct Cut {
  Sizes slice;
  Sizes fallback_slice;
  std::vector<Stint> stints{};  ///< A single kernel is cut by groups instead: one for each step, or none.
};

/// The launches of one config for one problem, worked out so that a call only sets arguments and enqueues.
class Plan {
 public:
  Plan(Workbench& workbench, const Instance& instance, const BuiltConfig& built, const Cut& cut);
  /// Of a problem with nothing to compute. It only passes events on.
  explicit Plan(Workbench& workbench) : workbench_(workbench) {}

  /// Never waits. Without `may_queue` it enqueues nothing and returns false where its scratch is all in use.
  bool enqueue(const Operands& operands, const Submission& submission, bool may_queue = true) const;

  [[nodiscard]] std::int64_t slice_count() const { return slice_count_; }
  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  class Enqueuer;

  Workbench& workbench_;
  std::vector<View> views_;
  std::vector<Pass> passes_;  ///< The survey if there is one, the config, and its fallback if it has one.
  std::vector<std::int64_t> scratch_bytes_;  ///< By slot.
  bool has_fallback_ = false;
  bool needs_scratch_ = false;
  std::int64_t slice_count_ = 1;
};

}  // namespace clhone
