#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "src/expression/value.hpp"

namespace clhone {

/// The type of a buffer's elements or of a scalar. A complex element is two parts, and a vector as many as it has
/// lanes.
struct ElementType {
  std::string_view name;
  std::int64_t bytes;
  std::int64_t parts;
  double rounding;       ///< The largest relative error of one step of a sum; 0 for integers.
  std::uint64_t poison;  ///< A part that is a signalling NaN: it spreads where read, and changes where added to.
  /// Of one part. Floating-point values are rounded to the nearest, and integers wrap.
  void (*encode)(double value, std::byte* target);
  double (*decode)(const std::byte* source);
  bool is_signed = true;
  double tolerance = 0;  ///< How far two kernels' results may differ, unless a spec says.

  [[nodiscard]] std::int64_t part_bytes() const { return bytes / parts; }
  [[nodiscard]] bool is_integer() const { return rounding == 0; }
  [[nodiscard]] bool needs_fp64() const { return !is_integer() && part_bytes() == sizeof(double); }

  /// Of a whole element. A real type has no imaginary part.
  void write(std::complex<double> value, std::byte* target) const;
  [[nodiscard]] std::complex<double> read(const std::byte* source) const;

  /// Of a whole element, from a list of its parts or one number for all. Throws Error for what it cannot hold.
  void store(const Value& value, std::byte* target) const;
  void store_part(const Value& value, std::byte* target) const;
};

/// In the order of the public enum Type.
std::span<const ElementType> element_types();
/// One of those, or by its name in OpenCL C, such as "uchar" or "float4".
const ElementType* find_element_type(std::string_view name);
/// Throws Error for an unknown name.
const ElementType& element_type(std::string_view name);

}  // namespace clhone
