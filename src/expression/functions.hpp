#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "src/expression/value.hpp"

namespace clhone::expression {

using Function = Value (*)(std::span<const Value> arguments);

/// Throws Error for an unknown name, or for a number of arguments that the function does not take.
Function find_function(std::string_view name, std::size_t argument_count);

}  // namespace clhone::expression
