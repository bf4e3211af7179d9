#include "src/spec/evaluation.hpp"

#include <cmath>

namespace clhone {

std::int64_t integer_of(const Expression& expression, std::span<const Value> values, std::int64_t least) {
  Value value = expression.evaluate(values);
  if (value.is_float() && std::abs(value.as_float()) < 0x1p53 && value.as_float() == std::trunc(value.as_float())) {
    value = static_cast<std::int64_t>(value.as_float());
  }
  if (!(value.is_int() || value.is_bool()) || value.as_int() < least) {
    fail("{}: '{}' is {}, but must be a whole number of at least {}{}", expression.origin(), expression.text(),
         value.str(), least, value.is_float() ? "; divide with // or ceil_div" : "");
  }
  return value.as_int();
}

const ElementType& type_of(const Expression& expression, std::span<const Value> values) {
  return *with_value_of(expression, values, [](const Value& name) { return &element_type(name.as_string()); });
}

}  // namespace clhone
