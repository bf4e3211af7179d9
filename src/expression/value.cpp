#include "src/expression/value.hpp"

#include <fmt/format.h>

#include <cmath>

#include "clhone/error.hpp"

namespace clhone {
namespace {

std::string float_text(double number) {
  if (std::isnan(number)) return "nan";
  const std::string text = fmt::format("{}", number);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string element_text(const Value& value) {
  if (!value.is_string()) return value.str();
  return fmt::format("{0}{1}{0}", value.as_string().find('\'') == std::string::npos ? '\'' : '"', value.as_string());
}

[[noreturn]] void refuse_type(const char* expected, const Value& value) {
  throw Error(fmt::format("expected {}, got the {} {:.60}", expected, value.type_name(), element_text(value)));
}

}  // namespace

bool Value::truthy() const {
  if (is_bool()) return std::get<bool>(data_);
  if (is_string()) return !as_string().empty();
  if (is_list()) return !as_list().empty();
  return as_float() != 0;
}

std::int64_t Value::bool_as_int() const {
  if (!is_bool()) refuse_type("an integer", *this);
  return std::get<bool>(data_) ? 1 : 0;
}

double Value::as_float() const {
  if (!is_number()) refuse_type("a number", *this);
  return is_float() ? std::get<double>(data_) : static_cast<double>(as_int());
}

const std::string& Value::as_string() const {
  if (!is_string()) refuse_type("a string", *this);
  return std::get<std::string>(data_);
}

const Value::List& Value::as_list() const {
  if (!is_list()) refuse_type("a list", *this);
  return *std::get<std::shared_ptr<const List>>(data_);
}

std::string Value::str() const {
  if (is_bool()) return truthy() ? "True" : "False";
  if (is_int()) return fmt::to_string(as_int());
  if (is_float()) return float_text(as_float());
  if (is_string()) return as_string();
  std::string elements;
  for (const Value& element : as_list()) elements.append(elements.empty() ? "" : ", ").append(element_text(element));
  return fmt::format("[{}]", elements);
}

const char* Value::type_name() const {
  if (is_bool()) return "bool";
  if (is_int()) return "int";
  if (is_float()) return "float";
  return is_string() ? "str" : "list";
}

bool Value::operator==(const Value& other) const {
  if (is_number() && other.is_number()) {
    return is_float() || other.is_float() ? as_float() == other.as_float() : as_int() == other.as_int();
  }
  if (is_list() && other.is_list()) return as_list() == other.as_list();
  return is_string() && other.is_string() && as_string() == other.as_string();
}

}  // namespace clhone
