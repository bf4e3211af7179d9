#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "src/launch/operands.hpp"
#include "src/launch/workbench.hpp"
#include "src/spec/instance.hpp"
#include "src/spec/scope.hpp"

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

/// The work sizes of one step.
struct Grid {
  Grid(const Step& step, const Scope& scope);

  cl_uint dimensions;
  std::array<std::size_t, kMaxAxes> global{};
  std::array<std::size_t, kMaxAxes> local{};
};

/// The launches of one config for one problem, worked out so that a call only sets arguments and enqueues.
class Plan {
 public:
  /// Cuts the problem into slices of `slice`, with a shorter one at the end of each size.
  Plan(Workbench& workbench, const Instance& instance, const BuiltConfig& built, const Sizes& slice);

  /// Never waits. Without `may_queue` it enqueues nothing and returns false where its scratch is all in use.
  bool enqueue(const Operands& operands, const Submission& submission, bool may_queue = true) const;

  [[nodiscard]] std::int64_t slice_count() const { return slice_count_; }

 private:
  struct BoundArgument {
    Argument::Kind kind;
    std::size_t index;
    std::int64_t value;  ///< An integer's value, or a scalar's bytes.
  };
  struct Launch {
    Kernel* kernel;
    Grid grid;
    std::vector<BoundArgument> arguments;
  };
  /// What slices of the same extents and place in the reduction have in common.
  struct SliceKind {
    std::vector<Launch> launches;
    std::vector<std::pair<std::size_t, std::size_t>> zeroed;  ///< Slots of scratch, and their bytes.
  };
  class Enqueuer;

  /// Two bits for each size that is cut: whether the slice is past the first, and whether it is the last.
  [[nodiscard]] std::size_t kind_at(const Sizes& start) const;
  void prepare_kind(const Sizes& start, const Instance& instance, Scope& scope);

  Workbench& workbench_;
  std::shared_ptr<const Program> program_;
  std::vector<View> views_;
  Sizes whole_;
  Sizes slice_;
  std::optional<std::size_t> reduction_;
  std::vector<std::size_t> cut_sizes_;  ///< In the order of stepping: the reduction first.
  std::vector<SliceKind> kinds_;
  std::vector<std::int64_t> scratch_bytes_;
  bool needs_scratch_ = false;
  std::int64_t slice_count_ = 1;
};

}  // namespace clhone
