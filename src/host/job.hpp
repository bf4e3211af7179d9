#pragma once

#include <array>
#include <functional>
#include <optional>

#include "clhone/clhone.hpp"
#include "src/host/block.hpp"

namespace clhone {

/// A product's sizes, and one more of 1 for an axis that an array lacks.
enum Along : std::size_t { kAlongM, kAlongN, kAlongK, kAlongBatch, kAlongNothing };
using Extents = std::array<std::int64_t, 5>;

/// A box within a product's sizes.
struct Panel {
  Extents start{};
  Extents extent{};
};

/// One array of a call, and the sizes that run along its lines, across them, and from matrix to matrix.
struct HostArray {
  HostBlock whole;
  std::array<Along, 3> axes;
  const char* name = "";

  [[nodiscard]] HostBlock part(const Panel& panel) const;
  /// Equal for two panels that take the same part.
  [[nodiscard]] std::array<std::int64_t, 3> corner(const Panel& panel) const;
};

/// A panel's parts on the device. For a vector, the leading dimension is the increment.
struct PlacedPanel {
  Extents extent;
  std::array<Matrix, 3> parts;
  bool continues_sum;  ///< The output holds the sum over the earlier part of k.
};

/// The fault of one call, which says nothing of the device.
struct OverlapError : Error {
  using Error::Error;
};

/// A checked call on host arrays that has something to compute, as the panels of GEMM and GEMV see it.
struct HostJob {
  using Enqueue = std::function<void(const PlacedPanel&, cl_command_queue, std::span<const cl_event>, cl_event*)>;
  static constexpr std::size_t kOutput = 2;

  Extents sizes;
  std::array<std::optional<HostArray>, 3> arrays;  ///< The inputs are absent where they are not read.
  bool reads_output;
  bool may_cut_sum;  ///< False where the output's type is narrower than the sum's.
  Enqueue enqueue;

  [[nodiscard]] const HostArray& output() const { return arrays[kOutput].value(); }
  /// Throws OverlapError where the output shares memory with an input that is read.
  void require_output_apart() const;
};

// Of a call that is known to be valid, and that changes its output. The job refers to the runtime and the call.
// Without `has_terms` the call only scales the output. They throw Error for a null array.
HostJob job_of(Runtime& runtime, const Gemm& gemm, std::array<const void*, 3> arrays, bool has_terms);
HostJob job_of(Runtime& runtime, const Gemv& gemv, std::array<const void*, 3> arrays, bool has_terms);

}  // namespace clhone
