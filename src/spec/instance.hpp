#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db/records.hpp"
#include "src/device/device_info.hpp"
#include "src/expression/value.hpp"
#include "src/spec/element_type.hpp"
#include "src/spec/problem.hpp"

namespace clhone {

/// Where a problem's elements lie in one buffer. Counts are in elements.
struct View {
  struct Axis {
    std::size_t size;  ///< Which of the problem's sizes runs along it.
    std::int64_t extent;
    std::int64_t stride;
  };

  const ElementType* type;
  std::vector<Axis> axes;  ///< The contiguous one first.
  std::int64_t span;       ///< From the first element to past the last; 0 where there are none.
  std::size_t operand;     ///< Which of the caller's buffers it is, as mirroring may swap them.
  bool output;
};

/// A problem as kernels see it: mirrored, with every stride filled in and checked.
class Instance {
 public:
  /// Throws Error, naming the caller's argument, for a size or stride that cannot be.
  explicit Instance(const Problem& problem);

  [[nodiscard]] const Operation& operation() const { return *problem_.operation; }
  [[nodiscard]] const std::vector<View>& views() const { return views_; }
  [[nodiscard]] const View& output() const;
  [[nodiscard]] Sizes sizes() const;
  /// The values of the operation's first `value_count` names.
  [[nodiscard]] std::vector<Value> values() const;
  [[nodiscard]] const ElementType& scalar_type(std::size_t scalar) const;
  [[nodiscard]] std::optional<double> flops() const;
  [[nodiscard]] db::ProblemKey key() const;

  /// The least that a slice's extent along a size must be a multiple of, to keep every alignment.
  [[nodiscard]] std::int64_t grain(std::size_t size) const;

  /// The same problem with other sizes, in buffers of their own that are aligned just as these are.
  [[nodiscard]] Instance resized(const Sizes& sizes) const;
  /// An offset that gives a buffer the alignment that it has here, and no more.
  [[nodiscard]] std::int64_t typical_offset(std::size_t buffer) const;

  /// The bytes of all buffers together.
  [[nodiscard]] double bytes() const;
  /// Throws Error where the device cannot hold the buffers.
  void require_room_on(const DeviceInfo& device) const;

 private:
  View make_view(std::size_t buffer, std::size_t operand);

  Problem problem_;
  std::vector<View> views_;
};

}  // namespace clhone
