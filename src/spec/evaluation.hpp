#pragma once

#include <cstdint>
#include <span>

#include "src/expression/expression.hpp"
#include "src/spec/element_type.hpp"
#include "src/support/fail.hpp"

// A spec's expressions, evaluated to what their keys call for. Each Error names the file and line.
namespace clhone {

/// Of at least `least`.
std::int64_t integer_of(const Expression& expression, std::span<const Value> values, std::int64_t least);
const ElementType& type_of(const Expression& expression, std::span<const Value> values);

/// Hands the expression's value to `use`, whose complaints about it get the expression's origin.
template <typename Use>
decltype(auto) with_value_of(const Expression& expression, std::span<const Value> values, const Use& use) {
  const Value value = expression.evaluate(values);
  try {
    return use(value);
  } catch (const Error& error) {
    fail("{}: {}", expression.origin(), error.what());
  }
}

}  // namespace clhone
