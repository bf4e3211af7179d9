#pragma once

#include <cstdint>

#include "src/expression/value.hpp"

namespace clhone::expression {

enum class Operator {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  in,
  not_in,
};

// Python's result, or an Error where Python raises one or where an integer overflows.
Value operate(Operator op, const Value& left, const Value& right);
Value subscript(const Value& sequence, std::int64_t index);

/// The elements of a list or the characters of a string, as a list.
Value to_list(const Value& sequence);

}  // namespace clhone::expression
