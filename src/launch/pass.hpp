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

/// How a step runs its rows: its groups along the split axis.
struct Stint {
  static constexpr std::int64_t kAll = INT64_MAX;

  std::int64_t rows_per_launch = kAll;
  std::int64_t rows = kAll;  ///< A probe runs only the first few, or none.
};

/// One config's way through all the slices of a problem, with every expression worked out.
class Pass {
 public:
  enum class Steps { ordinary, survey };

  struct BoundArgument {
    Argument::Kind kind;
    std::size_t index = 0;
    std::int64_t value = 0;  ///< An integer's value, or the bytes of a scalar or of local memory.
    Operands::Scalar computed{};
    std::vector<BoundArgument> members{};
  };
  struct Launch {
    Kernel* kernel;
    Grid grid;
    std::vector<BoundArgument> arguments;
    std::size_t piece = 0;  ///< Where it is cut, the work-items of each launch along the split axis.
  };
  /// What slices of the same extents and place in the reduction have in common.
  struct SliceKind {
    std::vector<Launch> launches;
    std::vector<std::pair<std::size_t, std::size_t>> zeroed;  ///< Slots of scratch, and their bytes.
  };

  /// `stints` has one for each of the variant's steps, or none.
  Pass(const Instance& instance, const DeviceInfo& device, const BuiltConfig& built, const Sizes& slice, Steps steps,
       std::span<const Stint> stints = {});

  [[nodiscard]] const Program& program() const { return *program_; }
  [[nodiscard]] std::int64_t slice_count() const { return slice_count_; }
  /// By slot.
  [[nodiscard]] const std::vector<std::int64_t>& scratch_bytes() const { return scratch_bytes_; }

  [[nodiscard]] const SliceKind& kind_at(const Sizes& start) const { return kinds_[index_of_kind(start)]; }
  /// Moves to the start of the next slice, if there is one.
  bool advance(Sizes& start) const;

 private:
  /// Two bits for each size that is cut: whether the slice is past the first, and whether it is the last.
  [[nodiscard]] std::size_t index_of_kind(const Sizes& start) const;
  void prepare_kind(const Sizes& start, const Instance& instance, Scope& scope, Steps steps,
                    std::span<const Stint> stints);
  [[nodiscard]] Launch launch_of(const Step& step, const Instance& instance, const Scope& scope,
                                 const Stint& stint) const;

  std::shared_ptr<const Program> program_;
  bool takes_flag_;
  Sizes whole_;
  Sizes slice_;
  std::vector<std::size_t> cut_sizes_;  ///< In the order of stepping: the reduction first.
  std::vector<SliceKind> kinds_;
  std::vector<std::int64_t> scratch_bytes_;
  std::int64_t slice_count_ = 1;
};

}  // namespace clhone
