#pragma once

#include <cstddef>
#include <vector>

#include "src/expression/functions.hpp"
#include "src/expression/operators.hpp"
#include "src/expression/value.hpp"

namespace clhone::expression {

/// A node of the syntax tree. The comment on each kind lists its children.
struct Node {
  enum class Kind {
    constant,
    variable,
    loop_variable,
    binary,         ///< left, right; also the unary operators, so that `~x` is `x ^ -1`
    chain,          ///< the operands of `a < b <= c`; each but the first has its comparison in `joined_by`
    logical_not,    ///< operand
    logical_and,    ///< left, right
    logical_or,     ///< left, right
    conditional,    ///< condition, result if true, result if false
    subscript,      ///< sequence, index
    call,           ///< the arguments
    list,           ///< the elements
    comprehension,  ///< a loop
    loop,           ///< sequence, body: a loop, a filter, or the comprehension's element
    filter,         ///< condition, body
  };

  Kind kind = Kind::constant;
  std::vector<Node> children;
  /// A constant's value; the name of a variable, or of the one that a loop binds.
  Value value;
  /// Of a variable among the names; of a loop variable among the enclosing loops, outermost first.
  std::size_t index = 0;
  Function function = nullptr;
  Operator op{};
  Operator joined_by{};
  int height = 1;
};

}  // namespace clhone::expression
