#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace clhone::report {

/// Markup. Text can enter it only as an argument of `add`, which escapes it.
class Html {
 public:
  /// Appends the literal `markup`, formatted with numbers, other Html, and text, which is cut where it is very long.
  template <std::size_t length, typename... Arguments>
  Html& add(const char (&markup)[length], const Arguments&... arguments) {
    if constexpr (sizeof...(arguments) == 0) {
      markup_ += markup;
    } else {
      markup_ += fmt::format(fmt::runtime(markup), safe(arguments)...);
    }
    return *this;
  }

  [[nodiscard]] const std::string& str() const { return markup_; }

 private:
  static std::string safe(std::string_view text);
  static std::string_view safe(const Html& html) { return html.markup_; }
  template <typename Number>
  requires std::is_arithmetic_v<Number>
  static Number safe(Number number) { return number; }

  std::string markup_;
};

}  // namespace clhone::report
