#pragma once

#include <string_view>
#include <vector>

#include "src/expression/value.hpp"

namespace clhone::expression {

struct Token {
  /// Keywords are symbols.
  enum class Kind { literal, name, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;
  Value literal;
};

/// The tokens point into `text`, and the last is an `end`.
std::vector<Token> tokenize(std::string_view text);

}  // namespace clhone::expression
