#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace clhone {

/// A Python value: bool, int (64 bits), float, str, or list. Tuples are lists.
class Value {
 public:
  using List = std::vector<Value>;

  Value() = default;
  Value(bool value) : data_(value) {}
  Value(int value) : data_(std::int64_t{value}) {}
  Value(std::int64_t value) : data_(value) {}
  Value(double value) : data_(value) {}
  Value(std::string value) : data_(std::move(value)) {}
  Value(const char* value) : data_(std::string(value)) {}
  Value(List value) : data_(std::make_shared<const List>(std::move(value))) {}

  [[nodiscard]] bool is_bool() const { return std::holds_alternative<bool>(data_); }
  [[nodiscard]] bool is_int() const { return std::holds_alternative<std::int64_t>(data_); }
  [[nodiscard]] bool is_float() const { return std::holds_alternative<double>(data_); }
  [[nodiscard]] bool is_number() const { return is_int() || is_bool() || is_float(); }
  [[nodiscard]] bool is_string() const { return std::holds_alternative<std::string>(data_); }
  [[nodiscard]] bool is_list() const { return std::holds_alternative<std::shared_ptr<const List>>(data_); }

  /// Python's truth value.
  [[nodiscard]] bool truthy() const;

  // Each of these throws Error for a value of another type. A bool is an int, and an int is a float.
  [[nodiscard]] std::int64_t as_int() const { return is_int() ? std::get<std::int64_t>(data_) : bool_as_int(); }
  [[nodiscard]] double as_float() const;
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] const List& as_list() const;

  /// Python's `str`, whatever the locale.
  [[nodiscard]] std::string str() const;

  /// The name of its type in Python.
  [[nodiscard]] const char* type_name() const;

  /// Python's `==`.
  bool operator==(const Value& other) const;

 private:
  [[nodiscard]] std::int64_t bool_as_int() const;

  std::variant<std::int64_t, bool, double, std::string, std::shared_ptr<const List>> data_;
};

}  // namespace clhone
