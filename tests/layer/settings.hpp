#pragma once

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clhone::layer {

/// Empty if the environment variable is unset.
inline std::string setting(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? text : "";
}

inline std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t size = std::min(text.find(separator), text.size());
    if (size > 0) parts.emplace_back(text.substr(0, size));
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return parts;
}

/// Aborts on a malformed number, which would otherwise let a test pass without its fault.
template <typename Number>
std::vector<Number> numbers_setting(const char* variable) {
  std::vector<Number> numbers;
  for (const std::string& text : split(setting(variable), ',')) {
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, numbers.emplace_back());
    if (result.ec == std::errc{} && result.ptr == end) continue;
    std::fprintf(stderr, "test layer: '%s' in %s is not a number\n", text.c_str(), variable);
    std::abort();
  }
  return numbers;
}

template <typename Number>
std::optional<Number> number_setting(const char* variable) {
  const auto numbers = numbers_setting<Number>(variable);
  return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
}

inline bool flag_setting(const char* variable) { return number_setting<int>(variable).value_or(0) != 0; }

}  // namespace clhone::layer
