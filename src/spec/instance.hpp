#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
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

  const ElementType* type = nullptr;
  std::vector<Axis> axes{};           ///< The contiguous one first.
  std::vector<std::int64_t> shape{};  ///< In place of axes, for a single kernel's array; the contiguous extent last.
  std::int64_t span = 0;              ///< From the lowest element to past the highest; 0 where there are none.
  std::int64_t origin = 0;            ///< From the lowest element to the first, which differ under a negative stride.
  std::string name;                   ///< What the caller knows the buffer as, which a rewrite does not change.
  std::size_t operand = 0;            ///< Which of the caller's buffers it is.
  bool output = false;
  bool conjugated = false;
  bool listed = false;  ///< The call lists the places along the last axis, whose stride is 0 here.
};

/// Whether a call may find its inputs in the device's cache. Times of the two kinds are never compared.
enum class Data { warm, cold };

constexpr std::string_view name_of(Data data) { return data == Data::cold ? "cold" : "warm"; }

/// A problem as kernels see it: rewritten, with every stride filled in and checked.
class Instance {
 public:
  /// Throws Error, naming the caller's argument, for a size or stride that cannot be.
  explicit Instance(const Problem& problem);

  [[nodiscard]] const Operation& operation() const { return *problem_.operation; }
  [[nodiscard]] const std::vector<View>& views() const { return views_; }
  /// Whether there is nothing to compute.
  [[nodiscard]] bool is_empty() const { return operation().is_product && output().span == 0; }
  /// The first, where there are several.
  [[nodiscard]] const View& output() const;
  [[nodiscard]] Sizes sizes() const;
  /// The values of the operation's first `value_count` names.
  [[nodiscard]] std::vector<Value> values() const;
  [[nodiscard]] const ElementType& scalar_type(std::size_t scalar) const;
  [[nodiscard]] std::optional<double> flops() const;
  /// Cold data adds the trait `data=cold`.
  [[nodiscard]] db::ProblemKey key(Data data = Data::warm) const;

  /// The least that a slice's extent along a size must be a multiple of, to keep every alignment.
  [[nodiscard]] std::int64_t grain(std::size_t size) const;

  /// The same problem with other sizes, in buffers of their own that are aligned just as these are.
  [[nodiscard]] Instance resized(const Sizes& sizes) const;
  /// The problem with the operation's small sizes, each doubled so many times and no larger than here.
  [[nodiscard]] Instance small_problem(int doublings = 0) const;
  /// An offset that gives a buffer the alignment that it has here, and no more.
  [[nodiscard]] std::int64_t typical_offset(std::size_t buffer) const;

  /// The bytes of all buffers together.
  [[nodiscard]] double bytes() const;
  /// Throws Error where the device cannot hold the buffers, or lacks their type.
  void require_room_on(const DeviceInfo& device) const;

 private:
  void apply(const Rewrite& rewrite);
  /// Fills in packed strides, and makes the views.
  void lay_out();
  void lay_out_axes(View& view, const BufferSpec& spec, const std::vector<Value>& known);
  void add_axis(View& view, const BufferSpec& spec, const std::string& size_name);

  Problem problem_;
  std::vector<View> views_;
};

}  // namespace clhone
