#include "src/expression/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "clhone/error.hpp"
#include "src/expression/limits.hpp"
#include "src/expression/operators.hpp"
#include "src/expression/suggestion.hpp"

namespace clhone::expression {
namespace {

using Arguments = std::span<const Value>;

template <Operator Beats>
Value call_extreme(Arguments arguments) {
  const Value list = arguments.size() == 1 ? to_list(arguments[0]) : Value();
  const Arguments candidates = list.is_list() ? Arguments(list.as_list()) : arguments;
  if (candidates.empty()) throw Error("an empty list has no min or max");
  const Value* best = candidates.data();
  for (const Value& candidate : candidates.subspan(1)) {
    if (operate(Beats, candidate, *best).truthy()) best = &candidate;
  }
  return *best;
}

Value call_abs(Arguments arguments) {
  const Value& number = arguments[0];
  if (number.is_float()) return std::abs(number.as_float());
  return operate(Operator::multiply, number, number.as_float() < 0 ? -1 : 1);
}

Value call_len(Arguments arguments) {
  const Value& sequence = arguments[0];
  return static_cast<std::int64_t>(sequence.is_string() ? sequence.as_string().size() : sequence.as_list().size());
}

Value call_sum(Arguments arguments) {
  Value total = 0;
  for (const Value& element : arguments[0].as_list()) total = operate(Operator::add, total, element);
  return total;
}

template <typename Number>
Number convert_string(std::string_view original, const char* type) {
  std::string_view text = original.substr(0, original.find_last_not_of(" \t\r\n") + 1);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) {
    throw Error(fmt::format("cannot convert '{:.60}' to {}", original, type));
  }
  return number;
}

Value call_int(Arguments arguments) {
  const Value& value = arguments[0];
  if (value.is_string()) return convert_string<std::int64_t>(value.as_string(), "int");
  if (!value.is_float()) return value.as_int();
  if (value.as_float() >= -0x1p63 && value.as_float() < 0x1p63) return static_cast<std::int64_t>(value.as_float());
  throw Error(fmt::format("cannot convert {} to int", value.str()));
}

Value call_float(Arguments arguments) {
  const Value& value = arguments[0];
  return value.is_string() ? convert_string<double>(value.as_string(), "float") : value.as_float();
}

Value call_str(Arguments arguments) {
  std::string text = arguments[0].str();
  check_length(text.size());
  return text;
}

Value call_list(Arguments arguments) { return to_list(arguments[0]); }

Value call_ceil_div(Arguments arguments) {
  const Value quotient = operate(Operator::floor_divide, arguments[0], arguments[1]);
  return operate(Operator::add, quotient, operate(Operator::modulo, arguments[0], arguments[1]).truthy() ? 1 : 0);
}

Value call_round_up(Arguments arguments) { return operate(Operator::multiply, call_ceil_div(arguments), arguments[1]); }

Value call_range(Arguments arguments) {
  const std::int64_t start = arguments.size() > 1 ? arguments[0].as_int() : 0;
  const std::int64_t stop = arguments[arguments.size() > 1 ? 1 : 0].as_int();
  const std::int64_t step = arguments.size() > 2 ? arguments[2].as_int() : 1;
  if (step == 0) throw Error("the step of a range cannot be zero");
  const std::array<Value, 2> span_and_step{operate(Operator::subtract, stop, start), step};
  const std::int64_t count = std::max<std::int64_t>(call_ceil_div(span_and_step).as_int(), 0);
  check_length(count);
  Value::List numbers;
  numbers.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) numbers.emplace_back(start + i * step);
  return numbers;
}

Value call_any(Arguments arguments) { return std::ranges::any_of(to_list(arguments[0]).as_list(), &Value::truthy); }
Value call_all(Arguments arguments) { return std::ranges::all_of(to_list(arguments[0]).as_list(), &Value::truthy); }

struct BuiltIn {
  std::string_view name;
  Function function;
  std::size_t min_arguments = 1;
  std::size_t max_arguments = 1;
};

constexpr std::array built_ins{
    BuiltIn{"min", call_extreme<Operator::less>, 1, SIZE_MAX},
    BuiltIn{"max", call_extreme<Operator::greater>, 1, SIZE_MAX},
    BuiltIn{"abs", call_abs},
    BuiltIn{"len", call_len},
    BuiltIn{"sum", call_sum},
    BuiltIn{"int", call_int},
    BuiltIn{"float", call_float},
    BuiltIn{"str", call_str},
    BuiltIn{"list", call_list},
    BuiltIn{"range", call_range, 1, 3},
    BuiltIn{"any", call_any},
    BuiltIn{"all", call_all},
    BuiltIn{"ceil_div", call_ceil_div, 2, 2},
    BuiltIn{"round_up", call_round_up, 2, 2},
};

}  // namespace

Function find_function(std::string_view name, std::size_t argument_count) {
  for (const BuiltIn& built_in : built_ins) {
    if (built_in.name != name) continue;
    if (argument_count >= built_in.min_arguments && argument_count <= built_in.max_arguments) return built_in.function;
    throw Error(fmt::format("{}() cannot take {} argument{}", name, argument_count, argument_count == 1 ? "" : "s"));
  }
  std::vector<std::string> names;
  names.reserve(built_ins.size());
  for (const BuiltIn& built_in : built_ins) names.emplace_back(built_in.name);
  throw Error(fmt::format("unknown function '{:.60}'{}", name, did_you_mean(name, names)));
}

}  // namespace clhone::expression
