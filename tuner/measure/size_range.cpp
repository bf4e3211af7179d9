#include "tuner/measure/size_range.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/spec/problem.hpp"
#include "src/support/fail.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr int kRangeSteps = 15;

/// The nearest multiple of the largest power of two within `slack`, as odd sizes would be slower than those in use.
std::int64_t rounded_size(double size, double slack) {
  const auto grain = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max(slack, 1.0))));
  return std::llround(size / static_cast<double>(grain)) * grain;
}

}  // namespace

std::optional<SizeRange> SizeRange::in(std::string_view word) {
  constexpr std::string_view digits = "0123456789";
  SizeRange range;
  std::size_t taken = 0;
  // Dots before the colon belong to a path.
  for (std::size_t dots = word.find("..", word.rfind(':')); dots != std::string_view::npos;
       dots = word.find("..", taken)) {
    const std::size_t begin = word.find_last_not_of(digits, dots - 1) + 1;
    const std::size_t end = std::min(word.find_first_not_of(digits, dots + 2), word.size());
    const std::int64_t first = parse_integer(word.substr(begin, dots - begin)).value_or(0);
    const std::int64_t last = parse_integer(word.substr(dots + 2, end - dots - 2)).value_or(0);
    if (first < 1 || last <= first || last > kMaxSize) {
      fail("problem '{}': a range must rise, like 16..2048, within 1..{}", word, kMaxSize);
    }
    if (taken > 0 && (first != range.first_ || last != range.last_)) {
      fail("problem '{}': it may hold only one range, though in several sizes", word);
    }
    range.first_ = first;
    range.last_ = last;
    range.pieces_.emplace_back(word.substr(taken, begin - taken));
    taken = end;
  }
  if (taken == 0) return std::nullopt;
  range.pieces_.emplace_back(word.substr(taken));
  return range;
}

std::vector<std::int64_t> SizeRange::samples() const {
  const double ratio = std::pow(static_cast<double>(last_) / static_cast<double>(first_), 1.0 / kRangeSteps);
  std::vector<std::int64_t> sizes{first_};
  for (int step = 1; step < kRangeSteps; ++step) {
    const double exact = static_cast<double>(first_) * std::pow(ratio, step);
    const std::int64_t size = rounded_size(exact, exact * (1 - 1 / ratio));
    if (size > sizes.back() && size < last_) sizes.push_back(size);
  }
  sizes.push_back(last_);
  return sizes;
}

std::string SizeRange::word_at(std::int64_t size) const {
  const std::string number = fmt::to_string(size);
  return fmt::format("{}", fmt::join(pieces_, number));
}

std::optional<std::int64_t> break_even(const std::vector<std::int64_t>& sizes,
                                       const std::function<bool(std::int64_t)>& is_ahead) {
  const auto first_ahead = std::find_if_not(sizes.rbegin(), sizes.rend(), is_ahead).base();
  return first_ahead == sizes.end() ? std::nullopt : std::optional(*first_ahead);
}

std::optional<std::int64_t> next_bisection(const std::vector<std::int64_t>& sizes,
                                           const std::function<bool(std::int64_t)>& is_ahead) {
  const auto ahead = break_even(sizes, is_ahead);
  if (!ahead || *ahead == sizes.front()) return std::nullopt;
  const std::int64_t behind = *std::prev(std::ranges::find(sizes, *ahead));
  if (*ahead - behind < 2) return std::nullopt;
  return rounded_size(static_cast<double>(*ahead + behind) / 2, static_cast<double>(*ahead - behind) / 2);
}

}  // namespace clhone
