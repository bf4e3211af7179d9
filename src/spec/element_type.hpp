#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace clhone {

/// The type of a buffer's elements or of a scalar.
struct ElementType {
  std::string_view name;
  std::int64_t bytes;
  double rounding;       ///< The largest relative error of one operation.
  std::uint64_t poison;  ///< A signalling NaN: it spreads where it is read, and changes where it is added to.
  void (*encode)(double value, std::byte* target);
  double (*decode)(const std::byte* source);
};

/// Throws Error for an unknown name.
const ElementType& element_type(std::string_view name);

}  // namespace clhone
