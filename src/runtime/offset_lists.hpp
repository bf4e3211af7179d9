#pragma once

#include <array>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "clhone/clhone.hpp"
#include "src/device/opencl.hpp"

namespace clhone {

[[nodiscard]] inline bool has_offset_lists(const Gemm& gemm) {
  return !(gemm.a.batch_offsets.empty() && gemm.b.batch_offsets.empty() && gemm.c.batch_offsets.empty());
}

/// A copy of the `batch_offsets` of a, b and c, with all that checking a call needs to know of them.
struct OffsetLists {
  struct List {
    std::int64_t first = 0;  ///< In `places`.
    std::int64_t count = 0;
    std::int64_t least = 0;
    std::int64_t most = 0;
    std::int64_t bits = 0;  ///< Those set in any offset.
  };

  /// Of each listed output, where it has gaps between its lines; otherwise all 0.
  struct GappedShape {
    std::int64_t length = 0;
    std::int64_t lines = 0;
    std::int64_t leading_dimension = 0;

    bool operator==(const GappedShape&) const = default;
  };

  OffsetLists() = default;
  explicit OffsetLists(const Gemm& gemm);

  [[nodiscard]] bool are_those_of(const Gemm& gemm) const;

  std::vector<std::int64_t> places;
  std::array<List, 3> lists{};
  std::optional<std::array<std::int64_t, 2>> closest_outputs;
  GappedShape gapped_shape;
  /// Two outputs of that shape that share an element. Others may interleave.
  std::optional<std::array<std::int64_t, 2>> colliding_outputs;
};

/// Keeps the lists of the latest calls on the device, so that repeating a call allocates and uploads nothing.
/// A buffer is never written again, so any number of calls in flight, on any queues, may share it.
class OffsetListCache {
 public:
  struct Entry {
    OffsetLists lists;
    cl::Buffer places;
  };

  static constexpr std::size_t kKeptEntries = 64;
  /// On the host, and as much again on the device. The latest entry is kept whatever its size.
  static constexpr std::size_t kKeptBytes = 32 << 20;

  explicit OffsetListCache(cl::Context context) : context_(std::move(context)) {}

  /// For a call that has lists. Safe from several threads.
  std::shared_ptr<const Entry> get(const Gemm& gemm);

 private:
  cl::Context context_;
  std::mutex mutex_;
  std::list<std::shared_ptr<const Entry>> entries_;  ///< The latest first.
  std::size_t bytes_ = 0;
};

}  // namespace clhone
