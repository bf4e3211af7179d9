#pragma once

#include <span>

#include "src/expression/syntax.hpp"

namespace clhone::expression {

/// `variables` must hold a value at the index of every variable in the tree.
Value evaluate_tree(const Node& root, std::span<const Value> variables);

}  // namespace clhone::expression
