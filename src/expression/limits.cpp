#include "src/expression/limits.hpp"

#include <fmt/format.h>

#include "clhone/error.hpp"

namespace clhone::expression {

void check_depth(int depth) {
  if (depth > max_depth) throw Error(fmt::format("nested or chained more than {} deep", max_depth));
}

void check_length(std::uint64_t length) {
  if (length > max_length) throw Error(fmt::format("a list or string is longer than the limit of {}", max_length));
}

void StepBudget::spend_on(const Value& value, int depth) {
  if (value.is_string()) spend(value.as_string().size());
  if (!value.is_list()) return;
  check_depth(depth);
  spend(value.as_list().size());
  for (const Value& element : value.as_list()) spend_on(element, depth + 1);
}

void StepBudget::refuse() { throw Error(fmt::format("takes more than {} steps to evaluate", max_steps)); }

}  // namespace clhone::expression
