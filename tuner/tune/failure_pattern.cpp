#include "tuner/tune/failure_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/spec/scope.hpp"

namespace clhone {
namespace {

// A longer list of values is no pattern.
constexpr std::size_t kMostNamedValues = 6;

/// Each once, and numbers in their order.
std::vector<Value> values_taken(const std::vector<Config>& configs, const Variant* variant, std::size_t parameter) {
  std::vector<Value> values;
  for (const Config& config : configs) {
    if (config.variant == variant && std::ranges::count(values, config.values[parameter]) == 0) {
      values.push_back(config.values[parameter]);
    }
  }
  std::ranges::sort(
      values, {}, [](const Value& value) { return std::pair(value.is_number() ? value.as_float() : 0, value.str()); });
  return values;
}

}  // namespace

std::string failure_pattern(const std::vector<Config>& failed, const std::vector<Config>& passed) {
  if (failed.size() < 2) return {};
  const Variant* variant = failed.front().variant;
  if (std::ranges::count(failed, variant, &Config::variant) != std::ssize(failed)) return {};
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < variant->parameters.size(); ++i) {
    const std::vector<Value> bad = values_taken(failed, variant, i);
    const std::vector<Value> good = values_taken(passed, variant, i);
    const bool overlaps = std::ranges::find_first_of(bad, good) != bad.end();
    // A value that some passes have too says something only if it is the failures' one value, and passes have others.
    const bool is_telling =
        bad.size() == 1 ? good != bad : !good.empty() && !overlaps && bad.size() <= kMostNamedValues;
    if (!is_telling) continue;
    std::vector<std::string> texts(bad.size());
    std::ranges::transform(bad, texts.begin(), define_text);
    parts.push_back(fmt::format("{}={}", variant->parameters[i].name, fmt::join(texts, " or ")));
  }
  return fmt::format("{}", fmt::join(parts, ", and "));
}

}  // namespace clhone
