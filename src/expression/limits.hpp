#pragma once

#include <cstddef>
#include <cstdint>

#include "src/expression/value.hpp"

/// Limits far above real use, so that a mistake in a spec is an Error, never a hang or a crash.
namespace clhone::expression {

inline constexpr std::size_t max_text_bytes = 65'536;
/// Of brackets, of chained operators, and of lists within lists.
inline constexpr int max_depth = 200;
/// Of a list or a string.
inline constexpr std::uint64_t max_length = 1'000'000;
/// In one evaluation. A step is one operation, or one element or character that is made or read.
inline constexpr std::size_t max_steps = 10'000'000;

void check_depth(int depth);
void check_length(std::uint64_t length);

/// The steps left to one evaluation.
class StepBudget {
 public:
  void spend(std::size_t steps) {
    if (steps > left_) refuse();
    left_ -= steps;
  }

  /// Pays for visiting all of `value`. Lists share their elements, so that can be far more than it took to make.
  void spend_on(const Value& value, int depth = 0);

 private:
  [[noreturn]] static void refuse();

  std::size_t left_ = max_steps;
};

}  // namespace clhone::expression
