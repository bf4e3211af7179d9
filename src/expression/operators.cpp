#include "src/expression/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <compare>

#include "clhone/error.hpp"
#include "src/expression/limits.hpp"

namespace clhone::expression {
namespace {

void check_overflow(bool overflowed) {
  if (overflowed) throw Error("the result does not fit in 64 bits");
}

void check_divisor(bool is_zero) {
  if (is_zero) throw Error("division by zero");
}

std::int64_t checked_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  check_overflow(__builtin_mul_overflow(a, b, &product));
  return product;
}

std::int64_t integer_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = checked_product(result, base);
    if (exponent > 1) base = checked_product(base, base);
  }
  return result;
}

std::int64_t integer_floor_quotient(std::int64_t a, std::int64_t b) {
  check_divisor(b == 0);
  if (b == -1) return checked_product(a, b);
  return a % b != 0 && (a < 0) != (b < 0) ? a / b - 1 : a / b;
}

std::int64_t integer_modulo(std::int64_t a, std::int64_t b) {
  check_divisor(b == 0);
  const std::int64_t rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

std::int64_t integer_shift(Operator op, std::int64_t a, std::int64_t count) {
  if (count < 0) throw Error("negative shift count");
  const std::int64_t bits = std::min<std::int64_t>(count, 63);
  if (op == Operator::shift_right) return a >> bits;
  check_overflow(a != 0 && (count > bits || (a << bits) >> bits != a));
  return a << bits;
}

double float_modulo(double a, double b) {
  check_divisor(b == 0);
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Not floor(a / b), whose division may round up to a whole number: 1 // 0.1 is 9.
double float_floor_quotient(double a, double b) {
  const double rest = std::fmod(a, b);
  const double quotient = std::round((a - rest) / b) - (float_modulo(a, b) == rest ? 0 : 1);
  return quotient == 0 ? std::copysign(0.0, a / b) : quotient;
}

double float_power(double base, double exponent) {
  check_divisor(base == 0 && exponent < 0);
  const double result = std::pow(base, exponent);
  if (std::isfinite(base) && std::isfinite(exponent) && !std::isfinite(result)) {
    throw Error("a power is too large, or not a real number");
  }
  return result;
}

double float_arithmetic(Operator op, double a, double b) {
  switch (op) {
    case Operator::add:
      return a + b;
    case Operator::subtract:
      return a - b;
    case Operator::multiply:
      return a * b;
    case Operator::divide:
      check_divisor(b == 0);
      return a / b;
    case Operator::floor_divide:
      return float_floor_quotient(a, b);
    case Operator::modulo:
      return float_modulo(a, b);
    case Operator::power:
      return float_power(a, b);
    default:
      throw Error("a bitwise operator needs integers, not floats");
  }
}

Value integer_arithmetic(Operator op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  switch (op) {
    case Operator::add:
      check_overflow(__builtin_add_overflow(a, b, &result));
      return result;
    case Operator::subtract:
      check_overflow(__builtin_sub_overflow(a, b, &result));
      return result;
    case Operator::multiply:
      return checked_product(a, b);
    case Operator::floor_divide:
      return integer_floor_quotient(a, b);
    case Operator::modulo:
      return integer_modulo(a, b);
    case Operator::shift_left:
    case Operator::shift_right:
      return integer_shift(op, a, b);
    case Operator::bit_and:
      return a & b;
    case Operator::bit_or:
      return a | b;
    case Operator::bit_xor:
      return a ^ b;
    default:
      if (op == Operator::power && b >= 0) return integer_power(a, b);
      return float_arithmetic(op, static_cast<double>(a), static_cast<double>(b));
  }
}

template <typename Sequence>
Value concatenate(Sequence first, const Sequence& second) {
  check_length(first.size() + second.size());
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Value arithmetic(Operator op, const Value& left, const Value& right) {
  if (op == Operator::add && left.is_string()) return concatenate(left.as_string(), right.as_string());
  if (op == Operator::add && left.is_list()) return concatenate(left.as_list(), right.as_list());
  if (left.is_bool() && right.is_bool() &&
      (op == Operator::bit_and || op == Operator::bit_or || op == Operator::bit_xor)) {
    return integer_arithmetic(op, left.as_int(), right.as_int()).truthy();
  }
  const double a = left.as_float();
  const double b = right.as_float();
  if (left.is_float() || right.is_float()) return float_arithmetic(op, a, b);
  return integer_arithmetic(op, left.as_int(), right.as_int());
}

std::partial_ordering order(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) {
    if (left.is_float() || right.is_float()) return left.as_float() <=> right.as_float();
    return left.as_int() <=> right.as_int();
  }
  if (left.is_string() && right.is_string()) return left.as_string() <=> right.as_string();
  if (left.is_list() && right.is_list()) {
    const Value::List& a = left.as_list();
    const Value::List& b = right.as_list();
    const auto [in_a, in_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
    if (in_a == a.end() || in_b == b.end()) return a.size() <=> b.size();
    return order(*in_a, *in_b);
  }
  throw Error(fmt::format("cannot order {} and {}", left.type_name(), right.type_name()));
}

bool has_element(const Value& sequence, const Value& element) {
  if (sequence.is_string()) return sequence.as_string().find(element.as_string()) != std::string::npos;
  const Value::List& list = sequence.as_list();
  return std::find(list.begin(), list.end(), element) != list.end();
}

std::size_t position_of(std::int64_t index, std::int64_t size) {
  if (index < -size || index >= size) throw Error(fmt::format("index {} is out of range for length {}", index, size));
  return static_cast<std::size_t>(index < 0 ? index + size : index);
}

}  // namespace

Value operate(Operator op, const Value& left, const Value& right) {
  const bool integers = left.is_int() && right.is_int();
  switch (op) {
    case Operator::equal:
      return integers ? left.as_int() == right.as_int() : left == right;
    case Operator::not_equal:
      return left != right;
    case Operator::less:
      return std::is_lt(order(left, right));
    case Operator::less_equal:
      return std::is_lteq(order(left, right));
    case Operator::greater:
      return std::is_gt(order(left, right));
    case Operator::greater_equal:
      return std::is_gteq(order(left, right));
    case Operator::in:
      return has_element(right, left);
    case Operator::not_in:
      return !has_element(right, left);
    default:
      return integers ? integer_arithmetic(op, left.as_int(), right.as_int()) : arithmetic(op, left, right);
  }
}

Value subscript(const Value& sequence, std::int64_t index) {
  if (!sequence.is_string()) return sequence.as_list()[position_of(index, std::ssize(sequence.as_list()))];
  return sequence.as_string().substr(position_of(index, std::ssize(sequence.as_string())), 1);
}

Value to_list(const Value& sequence) {
  if (sequence.is_list()) return sequence;
  if (!sequence.is_string()) throw Error(fmt::format("expected a list or a string, got {}", sequence.str()));
  Value::List characters;
  for (const char character : sequence.as_string()) characters.emplace_back(std::string(1, character));
  return characters;
}

}  // namespace clhone::expression
