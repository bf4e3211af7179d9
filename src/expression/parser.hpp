#pragma once

#include <string_view>

#include "src/expression/syntax.hpp"

namespace clhone::expression {

/// Every name is left a `variable` with no index, since a comprehension uses its names before it binds them.
Node parse(std::string_view text);

}  // namespace clhone::expression
