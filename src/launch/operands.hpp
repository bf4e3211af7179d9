#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "src/spec/evaluation.hpp"
#include "src/spec/instance.hpp"

namespace clhone {

/// What a call brings besides its problem, in the order of the operation's buffers and scalars.
struct Operands {
  struct Buffer {
    cl_mem memory = nullptr;
    std::int64_t offset = 0;  ///< In elements.
    /// Where the buffer's list starts in `places`, if it has one, and the largest offset in it.
    std::int64_t first_place = -1;
    std::int64_t furthest_place = 0;
  };
  using Scalar = std::array<std::byte, 16>;

  std::array<Buffer, kMaxBuffers> buffers{};
  std::array<Scalar, kMaxScalars> scalars{};
  cl_mem places = nullptr;  ///< Offsets in elements, for the buffers whose last axis is listed.

  /// Throws Error for a value that the type cannot hold.
  static Scalar scalar_of(const Value& value, const ElementType& type) {
    Scalar scalar{};
    if (type.bytes > std::ssize(scalar))
      fail("a scalar may have {} bytes, and {} has {}", scalar.size(), type.name, type.bytes);
    type.store(value, scalar.data());
    return scalar;
  }

  /// No buffers yet, and each scalar's default.
  static Operands with_default_scalars(const Instance& instance) {
    Operands operands;
    for (std::size_t i = 0; i < instance.operation().scalars.size(); ++i) {
      with_value_of(instance.operation().scalars[i].default_value, {},
                    [&](const Value& value) { operands.scalars.at(i) = scalar_of(value, instance.scalar_type(i)); });
    }
    return operands;
  }
};

}  // namespace clhone
