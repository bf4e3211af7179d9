#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/expression/value.hpp"

namespace clhone {

/// A parsed expression in Python's syntax. It computes a value and does nothing else. Cheap to copy, and safe to
/// evaluate from several threads.
///
/// Unlike in Python, integers have 64 bits and overflow is an Error; tuples, ranges and generators are lists; strings
/// are bytes; and a dotted name is one name. functions.cpp lists the functions, and limits.hpp the limits.
class Expression {
 public:
  /// `names` are the variables that it may use, such as `TILE_M` or `device.vendor`. `origin` (a file and line)
  /// opens the message of every Error, from here or from `evaluate`.
  Expression(std::string_view text, std::span<const std::string> names, std::string origin = {});

  /// `values[i]` is the value of `names[i]`; only those in `variables()` are read.
  [[nodiscard]] Value evaluate(std::span<const Value> values) const;

  /// The indices of the names that it uses, ascending.
  [[nodiscard]] const std::vector<std::size_t>& variables() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const std::string& origin() const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace clhone
